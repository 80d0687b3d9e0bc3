import { appendFileSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { LogRecord } from "../../server/protocol/records.ts";
import { Log } from "../../server/store/log.ts";
import { describeDamage, encodeEntry, parseLog } from "../../server/store/log-format.ts";
import { contentsUnder } from "../support/disk.ts";
import { place } from "./support.ts";

const record = (name: string): LogRecord => ({ type: "rename", thread: "t", time: 0, name });

function logOf(...names: string[]) {
  const { base } = place();
  const { log } = Log.open(base);
  for (const name of names) log.append([record(name)]);
  const path = join(base, "log");
  const cut = (bytes: number) => truncateSync(path, statSync(path).size - bytes);
  return { base, log, path, cut };
}

test("any text comes back as it was appended", () => {
  const names = [
    "tab\there",
    "line\r\nbreak",
    '}]\n00000000\t1 [{"type":"settled"}]',
    "😀\u2028",
    "half \udce9",
  ];
  const { records, damage } = Log.open(logOf(...names).base);
  expect({ records, damage }).toEqual({ records: names.map(record), damage: [] });
});

test("an append that was cut short is set aside and reported, once", () => {
  const { base, path } = logOf("a");
  const torn = encodeEntry({ number: 2, records: [record("b"), record("c")] }).subarray(0, -9);
  appendFileSync(path, torn);

  const { log, records, damage } = Log.open(base);
  expect(records).toEqual([record("a")]);
  expect(damage).toEqual([expect.stringContaining("torn entry")]);
  expect(Object.values(contentsUnder(join(base, "damaged")))).toEqual([torn.toString()]);

  log.append([record("d")]);
  expect(Log.open(base)).toMatchObject({ records: ["a", "d"].map(record), damage: [] });
});

test.for([5, encodeEntry({ number: 2, records: [record("b")] }).length])(
  "an acknowledged entry that lost %i bytes stays reported until the log is mended",
  (bytes) => {
    const { base, cut } = logOf("a", "b");
    cut(bytes);
    Log.open(base).log.append([record("c")]);

    const { log, ...contents } = Log.open(base);
    expect(contents).toEqual({ records: ["a", "c"].map(record), damage: ["The log has lost its entry 2."] });
    log.mend();
    log.append([record("d")]);
    expect(Log.open(base)).toMatchObject({ records: ["a", "c", "d"].map(record), damage: [] });
  },
);

test("losing only the last line ending loses nothing", () => {
  const { base, cut } = logOf("a");
  cut(1);
  Log.open(base).log.append([record("b")]);
  expect(Log.open(base)).toMatchObject({ records: ["a", "b"].map(record), damage: [] });
});

test("damage in the middle is named and skipped, and stays in the file", () => {
  const { base, path } = logOf("a", "b", "c");
  const damaged = readFileSync(path, "utf8").replace('"b"', '"x"');
  writeFileSync(path, damaged);
  expect(Log.open(base)).toMatchObject({
    records: ["a", "c"].map(record),
    damage: ["The log is damaged from byte 64 to byte 128.", "The log has lost its entry 2."],
  });
  expect(readFileSync(path, "utf8")).toBe(damaged);
});

test("an entry survives damage that was done to the log while it was open", () => {
  const { base, log, cut } = logOf("a", "b");
  cut(7);
  expect(log.read().damage).toContain("The log has lost its entry 2.");
  log.append([record("c")]);
  expect(Log.open(base).records).toEqual(["a", "c"].map(record));
});

test("fuzz: every entry whose bytes are intact is read, none is invented, and any loss is named", () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 9, 10, 0x5d, 0x7d));
  const edit = fc.record({ at: fc.nat(), removed: fc.nat(150), inserted: fc.array(byte, { maxLength: 12 }) });
  const flip = fc.record({ at: fc.nat(), removed: fc.constant(1), inserted: fc.tuple(byte) });
  const names = fc.array(fc.string({ unit: "binary" }), { minLength: 1, maxLength: 3 });
  const log = fc.array(names, { minLength: 1, maxLength: 8 });

  const property = fc.property(log, fc.array(fc.oneof(edit, flip), { maxLength: 4 }), (batches, edits) => {
    const entries = batches.map((batch, index) => ({ number: index + 1, records: batch.map(record) }));
    let bytes = Buffer.concat(entries.map(encodeEntry));
    for (const { at, removed, inserted } of edits) {
      const start = at % (bytes.length + 1);
      bytes = Buffer.concat([
        bytes.subarray(0, start),
        Buffer.from(inserted),
        bytes.subarray(start + removed),
      ]);
    }
    const intact = entries.filter((entry) => bytes.includes(encodeEntry(entry).subarray(0, -1)));
    const parsed = parseLog(bytes);
    expect(parsed.entries).toEqual(intact);
    const named = describeDamage(parsed, entries.length).some((fault) => fault.includes("has lost"));
    expect(named).toBe(intact.length < entries.length);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
