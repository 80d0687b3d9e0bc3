import { secretsOf, withoutSecrets } from "../../agent/secrets.ts";
import type { MessageContent } from "../../protocol/conversation.ts";
import type { MessageRecord } from "../../protocol/records.ts";
import {
  addUsage,
  applyTurnEvent,
  noUsage,
  type TurnChange,
  type TurnView,
} from "../../protocol/turn-view.ts";
import { appendMessages } from "../../turns/messages.ts";
import { itemOf, promptView } from "../../turns/views.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { OpenTurn } from "./begin-turn.ts";

/** The running turns, by thread. Each hears of the captures on its thread, whoever makes them. */
export function liveTurns(workspace: Workspace): { lasting: true; byThread: Map<string, LiveTurn> } {
  const byThread = new Map<string, LiveTurn>();
  workspace.onRecorded((records) => {
    for (const record of records) {
      if (record.type !== "capture" || record.thread === null) continue;
      const item = itemOf(record);
      if (item) byThread.get(record.thread)?.emit({ type: "item", item });
    }
  });
  return { lasting: true, byThread };
}

/** The one way from a running turn to the log and to clients, so that no key gets past it. */
export class LiveTurn {
  /** The sum of its events, for a window that comes late. */
  view: TurnView;
  #sequence = 0;
  readonly #workspace: Workspace;
  readonly #secrets: readonly string[];

  constructor(
    { workspace, client }: Context,
    private readonly turn: OpenTurn,
  ) {
    this.#workspace = workspace;
    this.#secrets = secretsOf(client.access);
    const { running, thread, prompt, before } = turn;
    this.view = {
      id: running.id,
      thread: thread.id,
      time: Date.now(),
      agent: running.author,
      ...promptView(prompt),
      items: [],
      usage: noUsage,
      before,
      changed: 0,
      live: { sequence: 0, text: "", reasoning: "" },
    };
    workspace.state(liveTurns).byThread.set(thread.id, this);
    const started = {
      type: "started",
      view: this.view,
      thread: thread.id,
      turn: running.id,
      sequence: 0,
    } as const;
    for (const each of workspace.clients) each.notify("turn", { ...started, yours: each === client });
  }

  emit(change: TurnChange): void {
    const { thread, id } = this.view;
    const event = { ...withoutSecrets(change, this.#secrets), thread, turn: id, sequence: ++this.#sequence };
    this.view = applyTurnEvent(this.view, event);
    if (change.type === "ended") this.#workspace.state(liveTurns).byThread.delete(thread);
    this.#workspace.announce("turn", event);
  }

  async record(
    content: MessageContent,
    measures: Pick<MessageRecord, "usage" | "durationMs"> = {},
  ): Promise<void> {
    const { running, thread, messages } = this.turn;
    const draft = {
      ...withoutSecrets(content, this.#secrets),
      ...measures,
      turn: running.id,
      author: running.author,
    };
    for (const message of await appendMessages(this.#workspace, thread, [draft])) {
      messages.push(message);
      const item = itemOf(message);
      if (item) this.emit({ type: "item", item });
    }
    if (measures.usage) this.emit({ type: "usage", usage: addUsage(this.view.usage, measures.usage) });
  }

  /** What the person had read when they stopped the answer stays part of the conversation. */
  async keepStreamedText(): Promise<void> {
    const text = this.view.live?.text ?? "";
    if (text.trim() !== "")
      await this.record({ kind: "answer", body: { text, calls: [], cut: "interrupted" } });
  }
}
