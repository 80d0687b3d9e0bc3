import type { Briefing } from "../../protocol/operations/agents.ts";
import { settleFolder } from "../../turns/observed-turn.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { notesBriefing } from "./briefing.ts";
import { type AgentEvent, type Conversation, conversationsOf } from "./conversations.ts";
import { type Heard, hearEnding, hearPrompt, hearTool } from "./hook-events.ts";
import { conversationRepeatedBy, isRepeat, openTurnOf } from "./repeats.ts";

export async function agentEvent({ workspace }: Context, event: AgentEvent): Promise<Briefing> {
  const { conversation, told, touched } = await workspace.queue.run(async () => {
    const conversations = workspace.state(conversationsOf);
    const twin = conversationRepeatedBy(workspace, event);
    if (twin) conversations.alias(event.agent, twin);
    const conversation = conversations.get(event.agent, event.conversation);
    const heard = await hear(workspace, conversation, event).finally(() => settleFolder(workspace));
    return { conversation, ...heard };
  });
  // Anchoring notes can take a moment, and needs no hold on the folder.
  const notes = touched && (await notesBriefing(workspace, conversation, touched));
  return { context: [told, notes].filter(Boolean).join("\n\n") || undefined };
}

async function hear(workspace: Workspace, conversation: Conversation, event: AgentEvent): Promise<Heard> {
  if (isRepeat(workspace, conversation, event)) return {};
  if (event.phase === "prompt") return hearPrompt(workspace, conversation, event);
  if (event.phase === "tool") return hearTool(workspace, conversation, event);
  if (event.phase === "exit") await openTurnOf(workspace, conversation)?.breakOff("interrupted");
  else await hearEnding(workspace, conversation, event);
  return {};
}
