import * as vscode from "vscode";
import { type ErrorValue, toResult } from "../../../server/protocol/errors.ts";
import { hostable, OWN_AGENT } from "../../../server/protocol/hosted-agents.ts";
import { constraintsOf } from "../../../server/protocol/notes.ts";
import type { HunkInfo } from "../../../server/protocol/operations/review.ts";
import type { Conversation, RunOptions } from "../../../server/protocol/operations/turns.ts";
import type { PendingFileRow } from "../../../server/protocol/panels/chat-state.ts";
import {
  type ChatState,
  type ChatUpdate,
  isPinned,
  PAGE_OF_TURNS,
  type ShownThread,
  withTurnEvent,
} from "../../../server/protocol/panels/chat-state.ts";
import type { TurnEvent, TurnView } from "../../../server/protocol/turn-view.ts";
import { defaultAgent, findAgents } from "../../agents/pick.ts";
import { coalesced } from "../../coalesced.ts";
import type { Folder } from "../../folders/folder.ts";
import { type Target, threadOrCapture } from "../../folders/selection.ts";
import { hasModel } from "../../models/access.ts";
import type { Notice } from "../../notifications.ts";
import type { Services } from "../../services.ts";
import { setting } from "../../settings.ts";
import { nextStepTitles } from "../bridge.ts";

/** Streamed text is passed on about once a frame, however small its pieces. */
const BATCH_MS = 16;

/** What the person picked for a thread's next prompt. */
export type NextPrompt = Pick<RunOptions, "agent" | "model" | "options">;

/** Works out what the chat shows, and tells the page no more than it lacks. */
export class Presenter {
  /** Brings the page up to date. It resolves once the page has been told. */
  readonly refresh = coalesced(() => this.#read());

  /** The root and the thread that the page was last shown. */
  folder: Folder | undefined;
  shown: ShownThread | undefined;

  readonly #feed = new Feed();
  /** The finished turns that the page has, as they were sent. */
  #sent = new Map<string, string>();
  #batch: TurnEvent[] = [];
  #choice: (NextPrompt & { thread: string | undefined }) | undefined;
  #hosted: ChatState["hosted"];
  #notice: (Notice & { place: string }) | undefined;

  constructor(
    private readonly services: Services,
    private readonly post: (update: ChatUpdate) => void,
  ) {}

  /** Who is to answer the next prompt, and how. */
  get choice(): NextPrompt {
    const { shown } = this;
    // A choice that was made before the folder had a store is for its first thread.
    const isForShown = (this.#choice?.thread ?? shown?.thread.id) === shown?.thread.id;
    const picked = isForShown ? this.#choice : undefined;
    const isBlank =
      !shown?.thread.parent &&
      !shown?.thread.settings.agent &&
      !shown?.outside &&
      !this.#feed.conversation?.turns.length;
    const agent = picked?.agent ?? hostable(shown?.outside) ?? (isBlank ? defaultAgent() : undefined);
    return { agent, model: isPinned(shown) ? undefined : picked?.model, options: picked?.options };
  }

  choose(choice: NextPrompt | undefined): void {
    this.#choice = choice && { ...choice, thread: this.shown?.thread.id };
    void this.refresh();
  }

  /** What was last told, for as long as the folder stays where it was then. */
  get notice(): Notice | undefined {
    if (this.#notice?.place !== placeOf(this.folder)) this.#notice = undefined;
    return this.#notice;
  }

  tell(notice: Notice | undefined): void {
    this.#notice = notice && { ...notice, place: placeOf(this.folder) };
    void this.refresh();
  }

  optionValue(option: string): string | undefined {
    return this.#hosted?.options.find(({ id }) => id === option)?.value;
  }

  showFrom(turn: number | undefined): Promise<void> {
    this.#feed.showFrom(turn);
    return this.refresh();
  }

  /** For a page that has just loaded. */
  restart(): Promise<void> {
    this.#sent.clear();
    this.#feed.invalidate();
    return this.showFrom(undefined);
  }

  pass(folder: Folder, event: TurnEvent): void {
    if (folder !== this.services.folders.active || !this.#feed.apply(event)) return;
    if (this.#batch.push(event) === 1) setTimeout(() => this.#flush(), BATCH_MS);
    if (event.type !== "ended") return;
    this.#feed.invalidate();
    void this.refresh();
  }

  #flush(): void {
    if (this.#batch.length > 0) this.post({ type: "events", events: this.#batch.splice(0) });
  }

  async #read(): Promise<void> {
    const { folders, selection, questions } = this.services;
    const folder = folders.active;
    await this.#feed.read(folder, selection.current);
    const { conversation, problem } = this.#feed;
    this.folder = folder;
    this.shown = folder && conversation && describe(folder, conversation, selection.current !== undefined);

    if (this.#choice) this.#choice.thread ??= this.shown?.thread.id;
    this.#hosted = await this.#describeHosted();
    const found = conversation?.turns.length ? [] : await findAgents().catch(() => []);
    const { hunks } = this.services.pending.of(folder);
    const { agent } = this.shown ?? {};
    const own = this.shown?.thread.settings.external ? undefined : agent?.model;
    const { notice } = this;
    const state: ChatState = {
      workspace: folder ? "open" : vscode.workspace.isTrusted ? "empty" : "untrusted",
      folder: folder?.id,
      folderName: folders.all.length > 1 ? folder?.name : undefined,
      loading: folder?.loading ?? false,
      problem,
      notice: notice && { text: notice.text, buttons: notice.buttons.map(({ title }) => title) },
      model: hasModel() ? (this.choice.model ?? own ?? (setting("model") || "Default model")) : undefined,
      effort: setting("effort"),
      hosted: this.#hosted,
      found: found.filter(({ state }) => state !== "absent"),
      shown: this.shown,
      questions: questions.list(folder, conversation?.thread),
      // They are the folder's, and would pass for those of a thread that is only looked at.
      pending: this.shown?.away ? [] : pendingFiles(hunks),
      nextSteps: nextStepTitles(),
    };
    // The turns include what the batch would add.
    this.#batch = [];
    const turns = (this.#feed.conversation?.turns ?? []).map((turn) => {
      const constraints = constraintsOf(hunks, turn.id);
      return constraints.length > 0 ? { ...turn, constraints } : turn;
    });
    this.post({ type: "state", state, turns: this.#news(turns) });
  }

  async #describeHosted(): Promise<ChatState["hosted"]> {
    const { agent: name = OWN_AGENT, options: picked } = this.choice;
    if (name === OWN_AGENT) return undefined;
    const params = { agent: name, thread: this.shown?.thread.id, start: false };
    const known = this.shown && (await this.folder?.call("agentOptions", params).catch(() => undefined));
    const options = (known?.options ?? []).map((option) => ({
      ...option,
      value: picked?.[option.id] ?? option.value,
    }));
    return { name, options, commands: known?.commands ?? [] };
  }

  #news(turns: TurnView[]): (TurnView | string)[] {
    const had = this.#sent;
    this.#sent = new Map(turns.filter(({ live }) => !live).map((turn) => [turn.id, textOf(turn)]));
    return turns.map((turn) =>
      had.has(turn.id) && had.get(turn.id) === this.#sent.get(turn.id) ? turn.id : turn,
    );
  }
}

function pendingFiles(hunks: HunkInfo[]): PendingFileRow[] {
  const files = new Map<string, PendingFileRow>();
  for (const { path, status, constraints } of hunks) {
    const known = files.get(path);
    files.set(path, {
      path,
      status,
      hunks: (known?.hunks ?? 0) + 1,
      isFlagged: Boolean(known?.isFlagged || constraints),
    });
  }
  return [...files.values()];
}

const texts = new WeakMap<TurnView, string>();

function textOf(turn: TurnView): string {
  const text = texts.get(turn) ?? JSON.stringify(turn);
  texts.set(turn, text);
  return text;
}

function describe(folder: Folder, conversation: Conversation, isSelected: boolean): ShownThread | undefined {
  const { capture, earlier, omitted, usage, agent, outside, rewound } = conversation;
  const thread = folder.thread(conversation.thread);
  if (!thread || !folder.status) return undefined;
  const { visiting, capture: position } = folder.status;
  const isHere = earlier ? capture === position : !visiting;
  // A background turn leaves the folder behind while its chat is shown.
  const away = isSelected ? !(thread.current && isHere) : thread.running === "scratch";
  return {
    thread,
    capture,
    earlier,
    omitted,
    usage,
    agent,
    rewound,
    away,
    selected: isSelected && away,
    outside,
  };
}

/** Keeps one conversation up to date: by its running turn's events, and else by reading it again. */
export class Feed {
  conversation: Conversation | undefined;
  problem: ErrorValue | undefined;

  /** By turn, until its end is heard of: the answer that is coming in. */
  readonly #streamed = new Map<string, string>();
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
    const parent = selected?.thread;
    const key = placeKey(folder, target && `${target} ${parent}`);
    if (this.#place?.key !== key) this.#place = { key };
    const { from = -PAGE_OF_TURNS } = this.#place;
    const version = JSON.stringify([key, from, this.#progressOf(folder)]);
    // A running turn changes history many times a second, and little of that concerns this chat.
    if (version === this.#version && folder.status.running.length > 0) return;

    const overtaking: TurnEvent[] = (this.#overtaking = []);
    this.#version = version;
    const result = await toResult(() => folder.call("conversation", { target, parent, from }));
    if (result.ok && !folder.thread(result.value.thread)) await folder.refresh();
    this.#overtaking = undefined;
    this.conversation = result.ok ? this.#withCutText(result.value) : undefined;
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
    this.#streamed.set(event.turn, this.conversation.turns.at(-1)?.live?.text ?? "");
    if (event.type === "ended") this.#streamed.delete(event.turn);
    return true;
  }

  /** A host that is killed has not stored what it was streaming. */
  #withCutText(conversation: Conversation): Conversation {
    const turns = conversation.turns.map((turn): TurnView => {
      const text = turn.outcome?.status === "interrupted" && this.#streamed.get(turn.id);
      return text
        ? { ...turn, items: [...turn.items, { kind: "answer", id: `${turn.id} cut`, text }] }
        : turn;
    });
    return { ...conversation, turns };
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
    return [folder.status?.host.pid, folder.status?.checking, folder.threads.length, ...own];
  }
}

function placeKey({ id, status }: Folder, target: string | undefined): string {
  return JSON.stringify([id, target ?? [status?.threadId, status?.visiting && status.capture]]);
}

function placeOf(folder: Folder | undefined): string {
  const { threadId, capture, undo, running = [] } = folder?.status ?? {};
  return JSON.stringify([
    folder?.id,
    threadId,
    capture,
    undo,
    running.some(({ sandbox }) => sandbox === "workspace"),
  ]);
}
