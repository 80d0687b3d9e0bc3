import { promptLabel } from "../../turns/messages.ts";
import { type ExternalTurn, externalTurns } from "../../turns/observed-turn.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type AgentEvent, type Conversation, lastTurnOf } from "./conversations.ts";

/** An event can come twice, or late, and most have no id of their own. */

/** Two deliveries of a prompt come within moments. A person who sends one again takes longer. */
const MOMENT_MS = 5000;

export function openTurnOf(workspace: Workspace, { prompts }: Conversation): ExternalTurn | undefined {
  return externalTurns(workspace).find(({ id }) => id === prompts.at(-1)?.turn);
}

/** Whether all that the event says is recorded already. */
export function isRepeat(workspace: Workspace, conversation: Conversation, event: AgentEvent): boolean {
  const open = openTurnOf(workspace, conversation);
  const sameTurn = conversation.prompts.filter(({ external }) => event.turn && external?.turn === event.turn);
  const isLate = sameTurn.length > 0 && sameTurn.at(-1) !== conversation.prompts.at(-1);
  switch (event.phase) {
    case "prompt":
      return (
        sameTurn.some(({ label }) => label === labelOf(event)) ||
        (open !== undefined && repeatsPrompt(open, event))
      );
    case "tool":
      return !open && conversation.calls.has(callKey(event) ?? "");
    case "answer":
    case "end":
      return isLate || (!open && hasEnded(workspace, conversation, event, sameTurn.length > 0));
    case "exit":
      return false;
  }
}

/** The conversation whose prompt this is, when it has just come under another agent's name. */
export function conversationRepeatedBy(workspace: Workspace, event: AgentEvent): Conversation | undefined {
  const isTwin = (turn: ExternalTurn): boolean =>
    turn.conversation.agent !== event.agent &&
    turn.conversation.id === event.conversation &&
    repeatsPrompt(turn, event);
  return event.phase === "prompt" ? externalTurns(workspace).find(isTwin)?.conversation : undefined;
}

/** A call without an id can be told only from the one just before it. */
export function noteCall(turn: ExternalTurn, { calls }: Conversation, event: AgentEvent): "new" | "repeat" {
  const key = callKey(event);
  const content = JSON.stringify(event.tool ?? null);
  const isKnown = key ? calls.has(key) : turn.latest === content;
  if (key) calls.add(key);
  turn.latest = content;
  return isKnown ? "repeat" : "new";
}

function callKey({ turn, tool }: AgentEvent): string | undefined {
  return tool?.id && JSON.stringify([turn, tool.id, tool.name, tool.subject, tool.paths]);
}

function repeatsPrompt({ prompt, latest }: ExternalTurn, event: AgentEvent): boolean {
  const idsDiffer = event.turn && prompt.external?.turn && event.turn !== prompt.external.turn;
  return !idsDiffer && !latest && prompt.label === labelOf(event) && Date.now() - prompt.time < MOMENT_MS;
}

/** A turn that Forkpoint closed by itself can still end, and so can one whose prompt was missed. */
function hasEnded(
  { history }: Workspace,
  conversation: Conversation,
  event: AgentEvent,
  isKnown: boolean,
): boolean {
  const last = lastTurnOf(history, conversation);
  if (!last) return false;
  if (last.outcome?.status !== "completed" && last.outcome?.status !== event.status) return false;
  return isKnown || !event.turn || Date.now() - last.time < MOMENT_MS;
}

function labelOf({ text = "" }: AgentEvent): string {
  return promptLabel(text);
}
