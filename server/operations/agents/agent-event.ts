import type { Briefing } from "../../protocol/operations/agents.ts";
import type { Context } from "../workspace/context.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { notesBriefing } from "./briefing.ts";
import { type AgentEvent, type Conversation, conversationsOf } from "./conversations.ts";
import { settleFolder } from "./external-turn.ts";
import { hearEnding, hearPrompt, hearTool, pathsOf } from "./hearing.ts";
import { conversationRepeatedBy, isRepeat, openTurnOf } from "./repeats.ts";

export async function agentEvent({ workspace }: Context, event: AgentEvent): Promise<Briefing> {
  const { conversation, told, capture } = await workspace.queue.run(async () => {
    const conversations = workspace.state(conversationsOf);
    const twin = conversationRepeatedBy(workspace, event);
    if (twin) conversations.alias(event.agent, twin);
    const conversation = conversations.get(event.agent, event.conversation);
    if (isRepeat(workspace, conversation, event)) return { conversation };
    try {
      return {
        conversation,
        told: await hear(workspace, conversation, event),
        capture: workspace.history.present,
      };
    } finally {
      await settleFolder(workspace);
    }
  });
  // Anchoring notes can take a moment, and needs no hold on the folder.
  const notes =
    capture && (await notesBriefing(workspace, conversation, { capture, paths: pathsOf(workspace, event) }));
  return { context: [told, notes].filter(Boolean).join("\n\n") || undefined };
}

/** Gives what the agent has to be told about its files. */
async function hear(
  workspace: Workspace,
  conversation: Conversation,
  event: AgentEvent,
): Promise<string | undefined> {
  switch (event.phase) {
    case "prompt":
      return hearPrompt(workspace, conversation, event);
    case "tool":
      return hearTool(workspace, conversation, event);
    case "answer":
    case "end":
      await hearEnding(workspace, conversation, event);
      return undefined;
    case "exit":
      await openTurnOf(workspace, conversation)?.breakOff("interrupted");
      return undefined;
  }
}
