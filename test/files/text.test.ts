import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, roundTrips } from "../../server/base/text.ts";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { project } from "../support/project.ts";

const bytesOf = (latin1: string) => Buffer.from(latin1, "latin1");

test("Unicode text reads as itself, and gives back its bytes", () => {
  const start = fc.constantFrom("a", "BM", "MZ", "+/v8", '<meta charset="iso-8859-1">', "\x1b[32m");
  fc.assert(
    fc.property(start, fc.string({ unit: "grapheme" }), (first, rest) => {
      const text = first + rest;
      const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
      for (const bytes of [
        Buffer.from(text),
        Buffer.from(`\ufeff${text}`),
        utf16,
        Buffer.from(utf16).swap16(),
      ])
        expect([decodeText(bytes), roundTrips(bytes, text)]).toEqual([text, true]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ["Shift JIS", "\x93\xfa\x8e\x9e", "\ufffd".repeat(4)],
  ["Windows-1252", "caf\xe9 \x80", "caf\ufffd \ufffd"],
  ["UTF-8 with a stray byte", "caf\xc3\xa9 \xff", "café \ufffd"],
])("%s reads alike for the agent, diffs and knowledge, and no byte is lost", async (_, raw, read) => {
  const source = (value: string) => bytesOf(`function retry() {\n  // ${raw}\n  return ${value};\n}\n`);
  const line = `// ${read}\n`;
  const p = await withModel({ "a.txt": "a" });
  const from = await p.ok.capture();
  p.write({ "a.js": source("1") });
  const to = await p.ok.capture();
  expect((await p.ok.diff({ from: from.id, to: to.id, patch: true })).files[0].patch).toContain(line);
  expect((await p.ok.addKnowledge({ path: p.path("a.js") })).skipped).toEqual([
    { path: "a.js", reason: "not_utf8" },
  ]);
  expect((await p.ok.searchKnowledge({ query: "retry" }))[0].text).toContain(line);

  const results = await p.results([
    call("read_file", { path: "a.js" }),
    call("search_files", { pattern: "//" }),
    call("edit_file", { path: "a.js", old: "return 1", new: "return '±'" }),
    call("write_file", { path: "a.js", content: line }),
    call("edit_file", { path: "a.js", old: "return 1", new: "return 2" }),
  ]);
  const refusal = expect.stringMatching(/not valid UTF-8.*byte for byte.*save the file as UTF-8/);
  expect(results).toEqual([
    expect.stringMatching(new RegExp(`${line}[^]*not valid UTF-8`)),
    expect.stringContaining(line.trim()),
    refusal,
    refusal,
    expect.stringContaining("Edited"),
  ]);
  expect(fs.readFileSync(p.path("a.js"))).toEqual(source("2"));
});

test("a diff says so when only bytes that cannot be read have changed", async () => {
  const p = await project({ "a.txt": bytesOf("caf\xe9") });
  const from = await p.ok.capture();
  p.write({ "a.txt": bytesOf("caf\xe8") });
  const to = await p.ok.capture();
  expect((await p.ok.diff({ from: from.id, to: to.id, patch: true })).files[0].patch).toMatch(/not UTF-8/);
});

test.each([
  ["one NUL is sent", "Indent with tabs,\0 and never with spaces.", /Indent with tabs, and never/],
  ["a stray byte is sent, and says so", bytesOf("Use tabs \xff."), /Use tabs[^]*not valid UTF-8/],
  [
    "many NULs is reported",
    Buffer.from("Use tabs.", "utf16le"),
    /cannot be read: AGENTS.md is a binary file/,
  ],
])("an AGENTS.md with %s", async (_, bytes, expected) => {
  const p = await withModel({ "AGENTS.md": bytes });
  p.model.otherwise("Fine.");
  await p.ok.run({ prompt: "Go" });
  expect(p.last().messages[1].content).toMatch(expected);
});
