import { once } from "node:events";
import { onTestFinished } from "vitest";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import type { Project } from "./project.ts";

/** An initialized connection through `forkpoint serve --stdio`. */
export async function serve(p: Project, initialize = {}) {
  const child = p.spawnCli("serve", "--stdio");
  const exited = once(child, "exit").then(([code]) => code);
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  connection.listen();
  onTestFinished(() => {
    connection.dispose();
    child.kill();
  });
  const initialized = await connection.sendRequest("initialize", {
    processId: null,
    capabilities: {},
    ...initialize,
  });
  return { child, connection, initialized, exited };
}
