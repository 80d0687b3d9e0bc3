import type { History } from "../../history/history.ts";
import type { Thread } from "../../history/thread.ts";
import type { AgentName } from "../../protocol/agents.ts";
import type { CaptureRecord, MessageRecord } from "../../protocol/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** One conversation of another agent. Only its prompts outlast the host. */
export interface AgentConversation {
  agent: AgentName;
  id: string;
  /** Oldest first. */
  prompts: MessageRecord[];
  /** The tool calls since its last prompt, since an event can come twice. */
  calls: Set<string>;
  /** The note revisions that the agent was handed. */
  notes: Set<string>;
  /** What it has to be told after its next tool, because it ignores what a hook says at a prompt. */
  delayedNotice?: string;
}

/** Finds conversations by their agent's id for them. */
class Conversations {
  readonly #all = new Map<string, AgentConversation>();

  constructor(history: History) {
    for (const event of history.events()) {
      if (event.type !== "message" || !event.external) continue;
      this.get(event.external.agent, event.external.conversation).prompts.push(event);
    }
  }

  get(agent: AgentName, id: string): AgentConversation {
    const key = `${agent} ${id}`;
    const conversation = this.#all.get(key) ?? { agent, id, prompts: [], calls: new Set(), notes: new Set() };
    this.#all.set(key, conversation);
    return conversation;
  }

  /** From now on, what comes under this agent's name belongs to a conversation that another name began. */
  alias(agent: AgentName, conversation: AgentConversation): void {
    this.#all.set(`${agent} ${conversation.id}`, conversation);
  }
}

export function indexConversations({ history }: Workspace): Conversations {
  return new Conversations(history);
}

/** The capture that ended the conversation's latest turn. */
export function lastTurnOf(history: History, { prompts }: AgentConversation): CaptureRecord | undefined {
  const prompt = prompts.at(-1);
  return prompt && history.captures.findLast(({ kind, turn }) => kind === "turn" && turn === prompt.turn);
}

/** The thread that was made for another agent's conversation, if `thread` is that or a fork of it. */
export function originOf(history: History, thread: Thread | undefined): Thread | undefined {
  let at = thread;
  while (at && !at.settings.external) at = history.thread(at.parent);
  return at;
}
