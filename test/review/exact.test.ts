import fc from "fast-check";
import { expect, test } from "vitest";
import {
  afterAgentsChange,
  afterOthersChange,
  type PendingFile,
  undo,
} from "../../server/review/pending-file.ts";

const encodings = {
  utf8: (text: string) => Buffer.from(text),
  bom: (text: string) => Buffer.from(`\ufeff${text}`),
  latin1: (text: string) => Buffer.from(text, "latin1"),
  utf16le: (text: string) => Buffer.from(`\ufeff${text}`, "utf16le"),
  utf16be: (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};
const encoding = fc.constantFrom(...Object.values(encodings));
const ending = fc.constantFrom("\n", "\r\n", "\r");
const line = fc.tuple(fc.constantFrom("a", "b", "", "é", "}"), ending).map((parts) => parts.join(""));
const text = fc
  .tuple(fc.array(line, { maxLength: 10 }), fc.constantFrom("", "end"))
  .map(([lines, last]) => lines.join("") + last);
const settings = { seed: 16, numRuns: 1500 };

const blobs = {
  putBlob: (bytes) => Buffer.from(bytes).toString("hex"),
  readBlob: async (id) => Buffer.from(id, "hex"),
};
const version = (bytes: Buffer) => ({ id: blobs.putBlob(bytes), mode: "file" as const });

async function afterTurns(first: Buffer, later: Buffer[]) {
  let file: PendingFile | undefined;
  let now = version(first);
  for (const [at, bytes] of later.entries()) {
    const known = file ?? { base: now, hunks: [], original: { mode: "file" } };
    now = version(bytes);
    file = await afterAgentsChange(blobs, known, now, { turns: [`${at}`], ids: [`${at}`] });
  }
  return { file, now };
}

/** Undoes the hunks one by one, in the order that `picks` gives. */
async function undoEach({ file, now }, picks: number[]) {
  for (let at = 0; file; at++) {
    const hunk = file.whole ? undefined : file.hunks[picks[at % picks.length] % file.hunks.length];
    ({ version: now, rest: file } = await undo(blobs, file, hunk && [[hunk.start, hunk.count]]));
  }
  return now.id;
}

const picks = fc.array(fc.nat(20), { minLength: 1, maxLength: 5 });

test("undoing every hunk of several turns, in any order, gives back the exact bytes", async () => {
  const turns = fc.array(fc.tuple(text, fc.option(encoding, { freq: 2 })), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(text, encoding, turns, picks, async (first, encode, later, order) => {
      const state = await afterTurns(
        encode(first),
        later.map(([each, other]) => (other ?? encode)(each)),
      );
      expect(await undoEach(state, order)).toBe(version(encode(first)).id);
    }),
    settings,
  );
});

test("lines that a person changed or added among the agent's stay, byte for byte", async () => {
  const fates = fc.array(fc.constantFrom("same", "agent", "person", "added"), {
    minLength: 1,
    maxLength: 12,
  });
  await fc.assert(
    fc.asyncProperty(fates, encoding, ending, picks, async (fate, encode, end, order) => {
      const file = (...who: string[]) =>
        encode(
          `top${end}${fate
            .map((each, at) =>
              who.includes(each) ? `${each} é ${at}${end}` : each === "added" ? "" : `line ${at}${end}`,
            )
            .join("")}`,
        );
      const { file: pending } = await afterTurns(file(), [file("agent")]);
      const now = version(file("agent", "person", "added"));
      const state = { now, file: pending && (await afterOthersChange(blobs, pending, now)) };
      expect(await undoEach(state, order)).toBe(version(file("person", "added")).id);
    }),
    settings,
  );
});
