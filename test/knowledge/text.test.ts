import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeDocument } from "../../server/knowledge/document-reader.ts";
import { DocumentIndex, excerptOf, passagesOf } from "../../server/knowledge/passages.ts";

const text = "Le café coûte cher.\nGröße: naïve.\n";
const utf16 = (source: string) => Buffer.from(source, "utf16le");

test.each([
  ["UTF-8 with a BOM and CRLF", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
  ["CR line ends", Buffer.from(text.replaceAll("\n", "\r"))],
  ["a log with colours", Buffer.from(`\x1b[32m${text}\x1b[0m\0`)],
  ["UTF-16LE", utf16(`\ufeff${text}`)],
  ["UTF-16BE", utf16(`\ufeff${text}`).swap16()],
])("a document in %s is read", (_, bytes) => {
  expect(decodeDocument(bytes)).toEqual({ text, isWhole: true });
});

test.each([
  ["cafe", "Le CAFÉ"],
  ["café", "cafe\u0301"],
  ["jwt", "function parseJWTHeader() {}"],
  ["maxRetries", "MAX_RETRIES = 3"],
  ["再試行", "三回まで再試行します"],
  ["запрос", "Каждый Запрос"],
  ["the", "The The"],
  ["constructor", "its constructor"],
])("%s finds %s", async (query, source) => {
  const index = new DocumentIndex();
  await index.add("found", "", source);
  await index.add("other", "", "nothing much");
  expect(index.search(query, 5).map(({ path }) => path)).toEqual(["found"]);
});

test("passages are bounded, lose no text, and name the line that they start on", () => {
  const piece = fc.constantFrom(
    "\n",
    "\n\n",
    "# Title\n",
    "```\n",
    "word ",
    "x".repeat(1500),
    "😀".repeat(700),
  );
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    const source = pieces.join("");
    const passages = passagesOf("a.md", source);
    expect(
      passages
        .map((passage) => passage.text)
        .join("")
        .replace(/\s/g, ""),
    ).toBe(source.replace(/\s/g, ""));
    for (const { line, text } of passages) {
      expect(Array.from(text).length).toBeLessThanOrEqual(2000);
      expect(source.split("\n")[line - 1]).toContain(text.split("\n")[0]);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 200 });
});

test("an excerpt begins at the sentence that matches", () => {
  const long = `${"Nothing here. ".repeat(50)}The JWT layer went. ${"Nor here. ".repeat(50)}`;
  expect(excerptOf(long, new Set(["jwt"]))).toMatch(/^…The JWT layer went\. Nor here\..*…$/);
});
