import { tailOf } from "../../base/tail.ts";
import type { History } from "../../history/history.ts";
import type { AgentName } from "../../protocol/agents.ts";
import { parseObject } from "../../protocol/json.ts";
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
  /** The path of the agent's own log of it. */
  transcript?: string;
}

/** Bookkeeping can follow the last message of a transcript. */
const TRANSCRIPT_LINES = 50;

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

/** Whether the last message of a Claude Code transcript, if it is from after `since`, says that the person stopped it. */
export function endsInterrupted(transcript: string, since: number): boolean {
  const entries = (tailOf(transcript) ?? []).slice(-TRANSCRIPT_LINES).map(parseObject);
  const last = entries.findLast(
    (entry) => (entry?.type === "user" || entry?.type === "assistant") && !entry.isSidechain,
  );
  const isOlder = Date.parse(String(last?.timestamp)) < since;
  return (
    last?.type === "user" &&
    !isOlder &&
    /"(text|content)":"\[Request interrupted by user/.test(JSON.stringify(last.message))
  );
}
