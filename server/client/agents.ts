import type { Caller } from "../protocol/connection.ts";
import type { AgentListing } from "../protocol/find-agent.ts";
import { listAgents } from "../protocol/find-agent.ts";
import { forkpointHome } from "../store/location.ts";

/** The hosted agents that a client with this access could run. It needs no host and no store. */
export function agentsFor({ env = {}, agents, agentsFile }: NonNullable<Caller["access"]>): AgentListing[] {
  return listAgents({ env, agents, agentsFile, home: forkpointHome(env) });
}
