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
