import { expect, test } from "vitest";
import { toResult } from "../../server/protocol/errors.ts";
import { limits } from "../../server/protocol/limits.ts";
import { parseRequest } from "../../server/protocol/panels/bridge.ts";
import { chatRequests } from "../../server/protocol/panels/chat.ts";

async function verdict(name: string, params: unknown) {
  const result = await toResult(() => parseRequest(chatRequests, name, params));
  return result.ok ? "served" : result.error.code;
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
])("%s %j is %s", async (name, params, expected) => {
  expect(await verdict(name, params)).toBe(expected);
});

test("a prompt past the limit is refused as too long", async () => {
  const text = "x".repeat(limits.prompt + 1);
  expect(await verdict("send", { text, attached: [], way: "here" })).toBe("limit_exceeded");
});
