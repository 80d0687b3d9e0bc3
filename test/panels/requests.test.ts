import { expect, test } from "vitest";
import { limits } from "../../server/protocol/limits.ts";
import { readRequest } from "../../server/protocol/panels/schemas.ts";

function verdict(name: string, params: unknown) {
  const checked = readRequest("chat", { id: 1, name, params }).params;
  return checked.ok ? "served" : checked.error.code;
}

test.each([
  ["command", { name: "fork", capture: "abc" }, "served"],
  ["command", { name: "purge" }, "invalid_argument"],
  ["command", { name: "fork", folder: "file:///other" }, "invalid_argument"],
  ["openFile", { path: "a/b..c.ts" }, "served"],
  ["openFile", { path: "a/../../key" }, "invalid_argument"],
  ["openFile", { path: "..\\key" }, "invalid_argument"],
  ["answer", { question: "q", approval: "yes" }, "invalid_argument"],
  ["send", { text: "hi", attached: [], way: "here", approve: true }, "invalid_argument"],
  ["constructor", {}, "invalid_argument"],
  ["pickFile", {}, "invalid_argument"],
  ["stop", null, "invalid_argument"],
])("%s %j is %s", (name, params, expected) => {
  expect(verdict(name, params)).toBe(expected);
});

test("a prompt past the limit is refused as too long", () => {
  const text = "x".repeat(limits.prompt + 1);
  expect(verdict("send", { text, attached: [], way: "here" })).toBe("limit_exceeded");
});
