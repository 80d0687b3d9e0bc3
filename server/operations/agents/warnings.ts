import { isAncestor } from "../../history/lineage.ts";
import { agentTitles, isAgentName } from "../../protocol/agents.ts";
import { DAY_MS } from "../../protocol/phrases.ts";
import type { Warning } from "../../protocol/views.ts";
import { readHookFailure } from "../../store/hook-failure.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { originOf } from "./conversations.ts";

export function hookWarnings({ store }: Workspace): Warning[] {
  const failure = readHookFailure(store.directory);
  if (!failure || Date.now() - failure.time > DAY_MS) return [];
  const { agent, message, hint } = failure;
  return [{ code: "hook_failed", message: `A hook of ${titleOf(agent)} failed. ${message}`, hint }];
}

/** What a person has to know after going back into another agent's conversation. */
export function notRewoundNotice({ history }: Workspace): string | undefined {
  const origin = originOf(history, history.current);
  if (!origin?.settings.external) return undefined;
  // A person's later edits on that thread are no part of the conversation.
  const latest = history.captures.findLast(({ thread, turn }) => thread === origin.id && turn !== undefined);
  if (!latest || isAncestor(history, latest, history.present)) return undefined;
  const title = titleOf(origin.settings.external.agent);
  return `${title}'s own conversation is not rewound. It is told at its next prompt that the files changed.`;
}

function titleOf(agent: string): string {
  return isAgentName(agent) ? agentTitles[agent] : `"${agent}"`;
}
