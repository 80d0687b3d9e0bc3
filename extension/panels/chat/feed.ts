import { type ErrorValue, toResult } from "../../../server/protocol/errors.ts";
import type { Conversation } from "../../../server/protocol/operations/turns.ts";
import { PAGE_OF_TURNS, withTurnEvent } from "../../../server/protocol/panels/chat-state.ts";
import type { TurnEvent } from "../../../server/protocol/turn-view.ts";
import type { Folder } from "../../folders/folder.ts";
import { type Target, threadOrCapture } from "../../folders/selection.ts";

/** Keeps one conversation up to date: by its running turn's events, and else by reading it again. */
export class Feed {
  conversation: Conversation | undefined;
  problem: ErrorValue | undefined;

  /** What `conversation` was read under. */
  #version: string | undefined;
  /** Events that came during a read, which its answer may or may not include. */
  #overtaking: TurnEvent[] | undefined;

  /** What was read last. The person has scrolled up to `from` there, and anywhere else they start at the end. */
  #place: { key: string; from?: number } | undefined;

  /** Reads what is selected, or else the folder's own chat. Calls must not overlap. */
  async read(folder: Folder | undefined, selected: Target | undefined): Promise<void> {
    // A call would make the store, and opening a folder writes nothing.
    if (!folder?.status) {
      this.conversation = this.#version = undefined;
      this.problem = folder?.problem;
      return;
    }
    const target = selected && threadOrCapture(folder, selected);
    const key = placeKey(folder, target);
    if (this.#place?.key !== key) this.#place = { key };
    const { from = -PAGE_OF_TURNS } = this.#place;
    const version = JSON.stringify([key, from, this.#progressOf(folder)]);
    // A running turn changes history many times a second, and little of that concerns this chat.
    if (version === this.#version && folder.status.running.length > 0) return;

    const overtaking: TurnEvent[] = (this.#overtaking = []);
    this.#version = version;
    const result = await toResult(() => folder.call("conversation", { target, from }));
    if (result.ok && !folder.thread(result.value.thread)) await folder.refresh();
    this.#overtaking = undefined;
    this.conversation = result.ok ? result.value : undefined;
    this.problem = result.ok ? undefined : result.error;
    if (!result.ok) this.invalidate();
    for (const event of overtaking) this.apply(event);
  }

  /** False when the event is for another thread. */
  apply(event: TurnEvent): boolean {
    this.#overtaking?.push(event);
    const { conversation } = this;
    if (conversation?.thread !== event.thread || conversation.earlier) return false;
    this.conversation = { ...conversation, turns: withTurnEvent(conversation.turns, event) };
    return true;
  }

  /** Where the next read starts. Without a turn, it takes the latest. */
  showFrom(turn: number | undefined): void {
    if (this.#place) this.#place.from = turn;
  }

  /** Makes the next read ask the host, whatever runs. */
  invalidate(): void {
    this.#version = undefined;
  }

  /** Changes with whatever changes the conversation, but for what its running turn's events tell. */
  #progressOf(folder: Folder): unknown[] {
    const thread = folder.thread(this.conversation?.thread);
    const isStreaming = thread?.running && this.conversation?.turns.at(-1)?.live;
    const own = isStreaming ? [] : [thread?.tip, thread?.updated, thread?.running];
    return [folder.status?.host.pid, folder.threads.length, ...own];
  }
}

function placeKey({ id, status }: Folder, target: string | undefined): string {
  return JSON.stringify([id, target ?? [status?.threadId, status?.visiting && status.capture]]);
}
