import fc from "fast-check";
import { expect, test } from "vitest";
import { editedBytes, findAll } from "../../server/agent/tools/files/replace.ts";
import { decodeText } from "../../server/base/text.ts";

function edit(bytes: Buffer, old: string, replacement: string) {
  const text = decodeText(bytes);
  return text === undefined ? undefined : editedBytes({ bytes, text }, old, replacement);
}

const encodings = {
  "UTF-8": (text: string) => Buffer.from(text),
  "UTF-8 with a BOM": (text: string) => Buffer.from(`\uFEFF${text}`),
  "UTF-16 LE": (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16 BE": (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
};

const words = fc.array(fc.constantFrom("a", "b", " ", "\t", "$&", "$1", "\\", "é ", "ü.", "{"), {
  maxLength: 6,
});
const line = fc.record({ text: words.map((each) => each.join("")), ending: fc.constantFrom("\n", "\r\n") });
const lines = fc.array(line, { maxLength: 5 });
const saved = (each: { text: string; ending: string }[]) =>
  each.map(({ text, ending }) => text + ending).join("");
const typed = (each: { text: string }[]) => each.map(({ text }) => `${text}\n`).join("");

test("an edit changes no byte outside its own text, in any encoding and any mix of line endings", () => {
  const encoding = fc.constantFrom(...Object.values(encodings));
  fc.assert(
    fc.property(encoding, lines, lines, lines, words, (encode, before, context, after, added) => {
      const file = (middle: string) => encode(`é${saved(before)}<${saved(context)}${middle}>${saved(after)}`);
      const replacement = added.join("");
      expect(edit(file("OLD"), `<${typed(context)}OLD>`, `<${typed(context)}${replacement}>`)).toEqual(
        file(replacement),
      );
    }),
    { seed: 11, numRuns: 2000 },
  );
});

test("an edit of ASCII changes no other byte of a file that is not UTF-8", () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const file = (middle: string) => Buffer.from(`é ${saved(before)}<${middle}>${saved(after)}`, "latin1");
      expect(edit(file("OLD\r\nOLD"), "OLD\nOLD", "$&\nNEW")).toEqual(file("$&\r\nNEW"));
    }),
    { seed: 14, numRuns: 500 },
  );
});

test("new lines take the file's line ending", () => {
  fc.assert(
    fc.property(fc.constantFrom("\n", "\r\n", "\r"), lines, lines, lines, (ending, before, old, added) => {
      const file = (middle: string) =>
        Buffer.from(`top\n${typed(before)}<${middle}>`.replaceAll("\n", ending));
      expect(edit(file(typed(old)), `<${typed(old)}>`, `<${saved(added)}>`)).toEqual(file(typed(added)));
    }),
    { seed: 12, numRuns: 1000 },
  );
});

test("an edit that changes nothing gives the same bytes, or is refused", () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.constantFrom("\uFEFF", "é", "日本", "😀", "\u{10080}", "text\r\n").map((text) => Buffer.from(text)),
    fc
      .constantFrom([0xff, 0xfe], [0xfe, 0xff], [0xed, 0xa0, 0x80], [0x41, 0])
      .map((bytes) => Buffer.from(bytes)),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const bytes = Buffer.concat(pieces);
      expect(edit(bytes, "text", "text") ?? bytes).toEqual(bytes);
    }),
    { seed: 13, numRuns: 3000 },
  );
});

test.each([
  ["Latin-1 cannot hold CJK", "caf\xe9 x", "日本", undefined],
  ["Latin-1 cannot hold the euro sign", "caf\xe9 x", "€", undefined],
  ["Windows-1252 takes ASCII", "\x93a\x94 x", "y", "\x93a\x94 y"],
  ["Windows-1252 takes nothing else", "\x93a\x94 x", "€", undefined],
  ["Shift JIS takes ASCII", "\x93\xfa\x96\x7b x", "y", "\x93\xfa\x96\x7b y"],
  ["Shift JIS never gets the byte that means another character there", "\x93\xfa x", "±", undefined],
  ["the second byte of a character in Shift JIS is never replaced", "\x83x", "y", undefined],
  ["UTF-8 with one stray byte keeps it", "\xc3\xa9\xc3\xa9 \xff x", "y", "\xc3\xa9\xc3\xa9 \xff y"],
  ["UTF-8 with one stray byte takes only ASCII", "\xc3\xa9\xc3\xa9 \xff x", "é", undefined],
  ["ASCII is UTF-8", "a x", "é", "a \xc3\xa9"],
  ["UTF-16 with half a character is left alone", "\xff\xfea\0x\0\0\xd8", "y", undefined],
  ["UTF-16 without a BOM is binary", "a\0 \0x\0", "é", undefined],
  ["a binary file is no text", "\x89PNG\0\0\0\rx", "y", undefined],
])("%s", (_name, bytes, replacement, expected) => {
  expect(edit(Buffer.from(bytes, "latin1"), "x", replacement)?.toString("latin1")).toBe(expected);
});

test("occurrences that overlap, or differ only in line endings, are all found", () => {
  expect(findAll("aaa", "aa")).toHaveLength(2);
  expect(findAll("a\r\nb a\nb", "a\nb")).toEqual([
    { start: 0, end: 4 },
    { start: 5, end: 8 },
  ]);
});
