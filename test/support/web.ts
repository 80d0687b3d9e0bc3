import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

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
