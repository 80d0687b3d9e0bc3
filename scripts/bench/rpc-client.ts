import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import { type Result, unwrap } from "../../server/protocol/errors.ts";
import { methodOf } from "../../server/protocol/methods.ts";
import type { OperationName, Params, Value } from "../../server/protocol/table.ts";
import { projectRoot } from "../bundle.ts";

export interface RpcClient {
  /** It throws on an error value. */
  call<Name extends OperationName>(name: Name, params: Params<Name>): Promise<Value<Name>>;
  /** Leaves, and stops the host. */
  stop(): Promise<void>;
}

/** A client of the built `forkpoint serve --stdio`, as an editor would be. */
export async function connect(folder: string, home: string): Promise<RpcClient> {
  const command = [join(projectRoot, "dist/forkpoint.cjs"), "-C", folder];
  const env = { ...process.env, FORKPOINT_HOME: home };
  const relay = spawn(process.execPath, [...command, "serve", "--stdio"], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(relay, "exit");
  const rpc = createMessageConnection(
    new StreamMessageReader(relay.stdout),
    new StreamMessageWriter(relay.stdin),
  );
  rpc.onClose(() => rpc.dispose());
  rpc.listen();
  await rpc.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
  return {
    call: async (name, params) =>
      unwrap(await rpc.sendRequest<Result<Value<typeof name>>>(methodOf(name), params)),
    async stop() {
      relay.stdin.end();
      await exited;
      spawnSync(process.execPath, [...command, "host", "stop"], { env });
    },
  };
}
