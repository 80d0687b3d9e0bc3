import { describe, expect, test } from "vitest";
import { languageOf, languages } from "../../server/notes/languages/index.ts";
import { outlineOf, symbolAt } from "../../server/notes/outline.ts";
import { decodeText } from "../../server/notes/text.ts";
import { samples } from "./samples.ts";

async function symbolsOf(path: string, text: string) {
  const { symbols } = await outlineOf(path, text);
  return symbols.map(
    ({ line, kind, container, name }) => `${line} ${kind} ${container && `${container}.`}${name}`,
  );
}

test.each(Object.entries(samples))("finds the symbols of %s", async (path, { text, symbols }) => {
  expect(await symbolsOf(path, text)).toEqual(symbols.split(/,\s+/));
});

test("every language has a sample", () => {
  expect(Object.entries(samples).map(([path, { text }]) => languageOf(path, text))).toEqual(languages);
});

test("a line means the symbol named on it, else the innermost one around it", async () => {
  const outline = await outlineOf("shop.ts", samples["shop.ts"].text);
  const at = (line: number, column?: number) => symbolAt(outline, line, column)?.name;
  expect([at(7), at(8), at(10), at(12), at(14), at(19)]).toEqual([
    "parse",
    "inner",
    "Cart",
    "Cart",
    "save",
    undefined,
  ]);
  expect([at(1), at(1, 1), at(1, 26)]).toEqual(["LIMIT", "LIMIT", "OTHER"]);
});

describe("a file as people save it", () => {
  const text = "# café\n\ndef größe(a):\n    return a\n";
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  test.each(
    Object.entries({
      CRLF: Buffer.from(text.replaceAll("\n", "\r\n")),
      CR: Buffer.from(text.replaceAll("\n", "\r")),
      "UTF-8 with a BOM": Buffer.from(`\ufeff${text}`),
      "UTF-16LE": utf16,
      "UTF-16BE": Buffer.from(utf16).swap16(),
      "UTF-16 without a BOM": utf16.subarray(2),
      "Latin-1": Buffer.from(text, "latin1"),
    }),
  )("%s", async (_, bytes) => {
    expect(await symbolsOf("a.py", decodeText(bytes))).toEqual(["3 function größe"]);
  });

  test("columns count as an editor's do", async () => {
    const { symbols } = await outlineOf("a.js", "/* 😀é */ function f() {}");
    expect(symbols[0]).toMatchObject({ name: "f", column: 20 });
  });

  test("a binary file has no text", () => {
    expect(decodeText(Buffer.from([0x89, 0x50, 0, 0, 1]))).toBeUndefined();
  });
});

test("huge and minified files have no symbols", async () => {
  expect(await symbolsOf("huge.js", "function f() {}\n".repeat(200_000))).toEqual([]);
  expect(await symbolsOf("min.js", "function f(){};".repeat(5000))).toEqual([]);
});

test("a long file is parsed to its end", async () => {
  const text = Array.from({ length: 6000 }, (_, n) => `function f${n}(a) {\n  return a + ${n};\n}\n`).join(
    "",
  );
  expect((await symbolsOf("long.js", text)).at(-1)).toBe("17998 function f5999");
});

test("endless nesting stops at a depth", async () => {
  expect(await symbolsOf("deep.js", `${"function f() {\n".repeat(3000)}${"}\n".repeat(3000)}`)).toHaveLength(
    32,
  );
});
