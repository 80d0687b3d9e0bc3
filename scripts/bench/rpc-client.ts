import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import { type Result, unwrap } from "../../server/protocol/errors.ts";
import { methodOf } from "../../server/protocol/methods.ts";
import type { OperationName, Params, Value } from "../../server/protocol/table.ts";
import { commandLine, runCommandLine } from "../built.ts";
import { timed } from "./measure.ts";

export interface RpcClient {
  /** It throws on an error value. */
  call: <Name extends OperationName>(name: Name, params: Params<Name>) => Promise<Value<Name>>;
  leave(): Promise<void>;
  /** Leaves, and stops the host. */
  stop(): Promise<void>;
}

/** A client of the built `forkpoint serve --stdio`, as an editor would be. */
export async function connect(
  folder: string,
  home: string,
  settings: NodeJS.ProcessEnv = {},
): Promise<RpcClient> {
  const env = { ...process.env, ...settings, FORKPOINT_HOME: home };
  const relay = spawn(process.execPath, [commandLine, "-C", folder, "serve", "--stdio"], {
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
  const leave = async (): Promise<void> => {
    relay.stdin.end();
    await exited;
  };
  return {
    call: async (name, params) =>
      unwrap(await rpc.sendRequest<Result<Value<typeof name>>>(methodOf(name), params)),
    leave,
    async stop() {
      await leave();
      runCommandLine(folder, env, "host", "stop");
    },
  };
}

const POLL_MS = 50;

/** The longest that the host takes to answer while some work is under way. */
export async function slowestStatus(call: RpcClient["call"], work: Promise<unknown>): Promise<number> {
  const ended = work.then(() => true);
  let slowest = 0;
  while (!(await Promise.race([ended, delay(POLL_MS)])))
    slowest = Math.max(slowest, await timed(() => call("status", {})));
  return slowest;
}
