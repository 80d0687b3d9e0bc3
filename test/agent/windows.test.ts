import { posix, win32 } from "node:path";
import { expect, test } from "vitest";
import { serverEnvironment } from "../../server/agent/mcp-connection.ts";
import { withoutPaths } from "../../server/agent/redact.ts";

test("on Windows an MCP server's variable replaces the caller's, in whichever case each is written", () => {
  const [caller, own] = [{ Path: "caller", TOKEN: "caller" }, { Token: "own" }];
  expect(serverEnvironment(caller, own, "win32")).toEqual({ PATH: "caller", TOKEN: "own" });
  expect(serverEnvironment(caller, own, "linux")).toEqual({ ...caller, ...own });
});

test("on Windows a purge erases a write whose path has backslashes", () => {
  const path = String.raw`.\config\keys.txt`;
  const calls = [{ id: "a", name: "write_file", arguments: JSON.stringify({ path, content: "secret" }) }];
  const purge = (paths) =>
    withoutPaths({ kind: "answer", body: { text: "", calls } }, (each) => each === "config/keys.txt", paths);
  expect(JSON.parse(purge(win32).body.calls[0].arguments)).toEqual({ path });
  expect(purge(posix)).toBeUndefined();
});
