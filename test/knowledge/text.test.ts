import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeDocument } from "../../server/knowledge/decode.ts";
import { DocumentIndex } from "../../server/knowledge/document-index.ts";
import { excerptOf, passagesOf } from "../../server/knowledge/passages.ts";

const text = "Le café coûte cher.\nGröße: naïve.\n";
const utf16 = (source: string) => Buffer.from(source, "utf16le");

/** Node decodes many encodings and encodes few, so this finds each character's bytes by trying them all. */
function encode(source: string, encoding: string) {
  const [decoder, table] = [new TextDecoder(encoding), new Map<string, number[]>()];
  for (let code = 0xffff; code > 0; code--) {
    const bytes = code > 0xff ? [code >> 8, code & 0xff] : [code];
    table.set(decoder.decode(Uint8Array.from(bytes), { stream: true }) + decoder.decode(), bytes);
  }
  return Buffer.from(Array.from(source).flatMap((character) => table.get(character)));
}

test.each([
  ["UTF-8 with a BOM and CRLF", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
  ["CR line ends", Buffer.from(text.replaceAll("\n", "\r"))],
  ["a log with colours", Buffer.from(`\x1b[32m${text}\x1b[0m\0`)],
  ["Latin-1", Buffer.from(text, "latin1")],
  ["UTF-16LE", utf16(`\ufeff${text}`)],
  ["UTF-16BE", utf16(`\ufeff${text}`).swap16()],
  ["UTF-16LE without a BOM", utf16(text)],
  ["UTF-16BE without a BOM", utf16(text).swap16()],
  [
    "UTF-32LE",
    Buffer.from(Uint32Array.from(`\ufeff${text}`, (character) => character.codePointAt(0)).buffer),
  ],
])("a document in %s is read", (_, bytes) => {
  expect(decodeDocument(bytes)).toBe(text);
});

test.each([
  ["windows-1252", "It costs 5 € — “too much”, said Zoë."],
  ["windows-1252", "A configuração não é válida, então a sessão expira."],
  [
    "windows-1250",
    "Použijte tento klíč, když se připojujete k databázi. Každý požadavek se zapisuje do protokolu, který je uložen na serveru.",
  ],
  ["windows-1251", "Каждый запрос повторяется три раза, после чего возвращается ошибка."],
  ["shift_jis", "リクエストが失敗した場合は、三回まで再試行します。それでも失敗したらエラーを返します。"],
  ["gbk", "如果请求失败，我们会重试三次，然后返回一个错误。这是系统的默认行为。"],
  ["euc-kr", "요청이 실패하면 세 번 다시 시도한 다음 오류를 반환합니다. 이것은 기본 동작입니다."],
])("a document in %s is recognised", (encoding, source) => {
  expect(decodeDocument(encode(source, encoding))).toBe(source);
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
