import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Result } from "../../server/protocol/errors.ts";
import { unwrap } from "../../server/protocol/errors.ts";
import type { KnownAgentName } from "../../server/protocol/hosted-agents.ts";
import type { OperationName, Params, Value } from "../../server/protocol/table.ts";
import { commandLine, loadLibrary } from "../built.ts";
import { temporaryFolder, writeInto } from "../files.ts";
import type { RealAgent } from "./agents.ts";
import { realAgents } from "./agents.ts";
import type { Endpoint } from "./endpoint.ts";
import { startEndpoint } from "./endpoint.ts";

/** One real agent, with a folder, a home and a scripted model of its own. */
export interface Trial {
  name: KnownAgentName;
  agent: RealAgent;
  endpoint: Endpoint;
  base: string;
  folder: string;
  env: Record<string, string>;
  /** Runs a program in the folder, and gives what it printed. */
  run: (program: string, ...args: string[]) => Promise<string>;
  /** Throws on an error value. */
  call: <Name extends OperationName>(name: Name, params: Params<Name>) => Promise<Value<Name>>;
  stopHost(): Promise<unknown>;
  stop(options: { keep: boolean }): Promise<void>;
}

export async function startTrial(name: KnownAgentName, path: string): Promise<Trial> {
  const base = temporaryFolder("agent");
  const [folder, home] = [join(base, "project"), join(base, "user")];
  const endpoint = await startEndpoint();
  const agent = realAgents(endpoint.url, folder)[name];
  const env = { PATH: path, HOME: home, ...agent.env };
  writeInto(folder, "start.txt", "start\n");
  writeInto(home, ".profile", "");
  for (const [file, text] of Object.entries(agent.files ?? {})) writeInto(home, file, text);
  const workspace = await loadLibrary().openWorkspace(folder, { env });
  const run: Trial["run"] = async (program, ...args) => {
    const running = promisify(execFile)(program, args, { cwd: folder, env, timeout: 120_000 });
    running.child.stdin?.end();
    return (await running).stdout;
  };
  const stopHost = (): Promise<unknown> => run(process.execPath, commandLine, "host", "stop");
  return {
    name,
    agent,
    endpoint,
    base,
    folder,
    env,
    run,
    stopHost,
    call: async (operation, params) =>
      unwrap(
        await (workspace[operation] as (params: unknown) => Promise<Result<Value<typeof operation>>>)(params),
      ),
    async stop({ keep }) {
      endpoint.close();
      await workspace.close();
      await stopHost();
      if (!keep) rmSync(base, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
