import { join } from "node:path";
import { once } from "node:events";
import type { Server } from "node:http";
import { onTestFinished } from "vitest";

export const never = new Promise(() => {});

/** Has a server listen on loopback until the test ends, and gives its host and port. */
export async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export const awkwardServer = (...args: string[]) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, "fixtures/awkward-mcp-server.mjs"), ...args],
});

/** What the person was warned of on the current thread. */
export const warningsOf = async (p) =>
  (await p.ok.conversation()).turns.flatMap(({ items }) =>
    items.filter(({ topic }) => topic === "warning").map(({ text }) => text),
  );
