import { expect, test } from "vitest";
import { mentionAt, merged, withMention } from "../../webview/chat/draft.ts";

const selection = (path: string) => ({ path, selected: { start: 1, end: 2, text: "x" } });

test("a prompt that comes back costs nothing that was typed since, and one selection stays", () => {
  const back = { text: "first", attached: [{ path: "a" }, selection("b")] };
  const typed = { text: "second", attached: [{ path: "a" }, selection("c")] };
  expect(merged(back, typed)).toEqual({ text: "first\n\nsecond", attached: [{ path: "a" }, selection("c")] });
  expect(merged(back, { text: " ", attached: [] })).toEqual(back);
});

test("an @ begins a mention only at the start of a word", () => {
  expect(mentionAt("see @src/a now", 10)).toEqual({ start: 4, query: "src/a" });
  expect(mentionAt("me@example", 10)).toBeUndefined();
  expect(mentionAt("@a b", 4)).toBeUndefined();
});

test.each([
  ["src/a.ts", "see @src/a.ts !", []],
  ["my notes (old).md", 'see @"my notes (old).md" !', []],
  ['say "hi".txt', "see !", [{ path: 'say "hi".txt' }]],
])("a mention of %s is spelled so that the host finds it", (path, text, attached) => {
  const draft = withMention({ text: "see @x!", attached: [] }, 4, 6, { path });
  expect(draft).toEqual({ text, attached, caret: text.length - 1 });
});
