import { expect, test } from "vitest";
import { serverEnvironment } from "../../server/agent/mcp-connection.ts";

test("on Windows an MCP server's variable replaces the caller's, in whichever case each is written", () => {
  const [caller, own] = [{ Path: "caller", TOKEN: "caller" }, { Token: "own" }];
  expect(serverEnvironment(caller, own, "win32")).toEqual({ PATH: "caller", TOKEN: "own" });
  expect(serverEnvironment(caller, own, "linux")).toEqual({ ...caller, ...own });
});
