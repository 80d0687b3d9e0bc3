import fc from "fast-check";
import { expect, test } from "vitest";
import { fileOfLink, markdownBlocks } from "../../webview/page/markdown-blocks.ts";

const html = (text: string) =>
  markdownBlocks(text)
    .map((block) => block.html?.trim() ?? "")
    .join("");

test.each([
  ["<img src=x onerror=y>", "&lt;img src=x onerror=y&gt;"],
  ["[a](command:x.y)", "[a](command:x.y)"],
  ["[a](CoMmAnD&#58;x)", "[a](CoMmAnD:x)"],
  ["<vscode://x>", "&lt;vscode://x&gt;"],
  [
    "[a](//host/x) [b](/etc/passwd) [c](a/../../x) [d](%2e%2e/x)",
    "[a](//host/x) [b](/etc/passwd) [c](a/../../x) [d](%2e%2e/x)",
  ],
  ["main.py and me@example.com", "main.py and me@example.com"],
  [
    '![<i>](https://e.com/p.png "t")',
    '<a href="https://e.com/p.png" title="https://e.com/p.png">&lt;i&gt;</a>',
  ],
  ["[a](<src/é f.ts:3>)", '<a role="link" tabindex="0" data-file="src/é f.ts:3" title="src/é f.ts:3">a</a>'],
])("%s", (text, expected) => {
  expect(html(text)).toBe(`<p>${expected}</p>`);
});

test("whatever is written, nothing loads and every address is on the web", () => {
  const pieces = [
    "[a]",
    "![a]",
    "(",
    ")",
    "<",
    ">",
    '"',
    "command:x",
    "https://e.com/",
    "img src=",
    "&#58;",
    ": ",
    "\n",
    "`",
    "a.ts",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }), (parts) => {
      for (const tag of html(parts.join("")).match(/<[^>]*>/g) ?? []) {
        expect(tag).toMatch(
          /^<\/?\w+>$|^<a (href="https:[^"]*"|role="link" tabindex="0" data-file="[^"]*") title="[^"]*">$/,
        );
        expect(tag).not.toMatch(/^<(img|script)/);
      }
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test("the blocks before the last stay as they are while text streams in", () => {
  const blocks = markdownBlocks("# Title\n\n- a\n- b\n\n```ts extra\nlet x");
  expect(blocks).toEqual([
    { html: "<h1>Title</h1>\n" },
    { html: "<ul>\n<li>a</li>\n<li>b</li>\n</ul>\n" },
    { code: "let x", language: "ts" },
  ]);
});

test("a file link may name a line", () => {
  expect(["a.ts", "a.ts#L3-L9", "b/a.ts:12:4"].map(fileOfLink)).toEqual([
    { path: "a.ts" },
    { path: "a.ts", line: 3 },
    { path: "b/a.ts", line: 12 },
  ]);
});
