import fc from "fast-check";
import { expect, test } from "vitest";
import { highlight, MAX_COLOURED_LENGTH } from "../../webview/page/highlight.ts";

const textOf = (pieces) => pieces.map((piece) => (piece.pieces ? textOf(piece.pieces) : piece)).join("");

test.each(["js", "TypeScript", "py", "c", "rust", "java", "shell"])("%s is coloured", (language) => {
  expect(highlight('if "a"', language)).toEqual([
    { kind: "code-keyword", pieces: ["if"] },
    " ",
    { kind: "code-string", pieces: ['"a"'] },
  ]);
});

test.each(["", "text", "constructor", "__proto__"])("a block in %j stays plain", (language) => {
  expect(highlight("if (a) return", language)).toEqual(["if (a) return"]);
});

test("a long block stays plain", () => {
  const code = "if ".repeat(MAX_COLOURED_LENGTH);
  expect(highlight(code, "js")).toEqual([code]);
});

test("colouring keeps every character, also of code that is cut short", () => {
  const words = fc.constantFrom(
    "<script>",
    "</",
    "&amp;",
    "`${",
    "}",
    '"',
    "/*",
    "#",
    "\r\n",
    "def f(",
    " é",
  );
  const code = fc.array(words).map((parts) => parts.join(""));
  const language = fc.constantFrom("js", "html", "python", "php", "yaml", "bash", "diff", "ruby");
  fc.assert(
    fc.property(code, language, (text, name) => {
      expect(textOf(highlight(text, name))).toBe(text);
    }),
    { seed: 1, numRuns: 300 },
  );
});
