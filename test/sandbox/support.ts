import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { call } from "../support/model.ts";

export const command = (line: string, more = {}) => call("run_command", { command: line, ...more });

/** Has the agent of a thread make these calls in one batch, and gives what it was told. */
export const act = (p, thread: string, calls: object[], more = {}) => p.results(calls, { thread, ...more });

/** A web server on loopback that numbers its visits. */
export async function countingServer() {
  const visits: string[] = [];
  const server = createServer((request, response) =>
    response.end(`visit ${visits.push(request.url)} to ${request.url}`),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { visits, url: `http://127.0.0.1:${server.address().port}` };
}

/** A promise that the test settles. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
