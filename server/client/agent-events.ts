/** A hook's whole business with Forkpoint. It loads no package. */
import { type Result, toErrorValue, unwrap } from "../protocol/errors.ts";
import { methodOf } from "../protocol/methods.ts";
import type { Briefing } from "../protocol/operations/agents.ts";
import type { Params } from "../protocol/table.ts";
import { leaveHookFailure } from "../store/hook-failure.ts";
import { forkpointHome, storeDirectory } from "../store/location.ts";
import { attach } from "./attach.ts";
import { bareRequest } from "./bare-request.ts";
import { realFolder } from "./locate.ts";

export type AgentEvent = Params<"agentEvent">;

export async function sendAgentEvent(folder: string, event: AgentEvent): Promise<Briefing> {
  const socket = await attach(folder);
  try {
    return unwrap((await bareRequest(socket, methodOf("agentEvent"), event)) as Result<Briefing>);
  } finally {
    socket.destroy();
  }
}

/** `status` shows it from then on. */
export function reportHookFailure(folder: string, agent: string, error: unknown): void {
  const store = storeDirectory(forkpointHome(process.env), realFolder(folder));
  leaveHookFailure(store, { ...toErrorValue(error), agent, time: Date.now() });
}
