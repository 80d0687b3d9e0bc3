import type { Question } from "./caller.ts";
import type { Attachment, ContextUse, NoticeBody, ToolAction, ToolCall, ToolStatus } from "./conversation.ts";
import type { NoteInfo } from "./notes.ts";
import type { Author, TurnOutcome, Usage } from "./records.ts";
import type { Verdict } from "./views.ts";

/** A turn as the chat shows it. */
export interface TurnView {
  id: string;
  /** The thread that it was made on, which for an inherited turn is an ancestor. */
  thread: string;
  time: number;
  agent: Author;
  prompt: string;
  attachments: Pick<Attachment, "path" | "lines">[];
  /** How many images went with the prompt. */
  images?: number;
  /** The name of the outside agent that had it, and whether hooks reported it. */
  outside?: { name: string; observed: boolean };
  items: TurnItem[];
  usage: Usage;
  /** The capture that it started from. */
  before: string | null;
  /** The capture that ended it, with its outcome. Both are missing while it runs, or when seen from a step. */
  capture?: string;
  outcome?: TurnOutcome;
  /** How many files differ between `before` and `capture`. */
  changed: number;
  durationMs?: number;
  /** The latest check of the files that it left, and whether one is under way. */
  check?: Verdict;
  checking?: true;
  /** The constraint notes on code that its pending hunks change. Only the editor sets it. */
  constraints?: NoteInfo[];
  /** It takes up the turn before, and `prompt` repeats that one's. */
  retry?: boolean;
  /** Set when there are several versions of this turn. */
  alternatives?: Alternatives;
  live?: LiveTurn;
}

export interface Alternatives {
  /** For each version of a turn, oldest first, the thread to go to for it. */
  threads: string[];
  /** The version that is shown, from 0. */
  index: number;
}

export type TurnItem =
  | {
      kind: "answer";
      id: string;
      text: string;
      reasoning?: string;
      cut?: "length" | "interrupted";
      context?: ContextUse;
    }
  | ToolItem
  /** A capture inside the turn: a step, or the person's edits. `id` is the capture's. */
  | { kind: "capture"; id: string; author: Author; changed: number }
  | { kind: "notice"; id: string; topic: NoticeBody["topic"]; text: string }
  | { kind: "summary"; id: string; text: string };

export interface ToolItem extends ToolCall {
  kind: "tool";
  /** The argument that says most: the path, command, address or query. */
  subject: string;
  status: ToolStatus | "running";
  output: string;
  action?: ToolAction;
  /** It was answered from the record. */
  stubbed?: boolean;
}

/** What a running turn is doing that is not in the log yet. */
export interface LiveTurn {
  /** That of the last event applied. */
  sequence: number;
  /** The answer that is streaming in. */
  text: string;
  reasoning: string;
  /** The tool whose call the model is writing, which for a long file takes a while. */
  drafting?: string;
  pause?: Pause;
}

export type Pause =
  | { type: "question"; question: Question }
  | { type: "retry"; reason: string; attempt: number; attempts: number; until: number }
  | { type: "compacting" };

/** What every client is told while a turn runs. */
export type TurnEvent = { thread: string; turn: string; sequence: number } & TurnChange;

export type TurnChange =
  /** `yours` is set for the client that began it. */
  | { type: "started"; view: TurnView; yours?: boolean; request?: string }
  | { type: "text" | "reasoning"; delta: string }
  | { type: "drafting"; tool: string }
  /** Adds an item, or replaces the one with its id. An answer ends the streamed text. */
  | { type: "item"; item: TurnItem }
  | { type: "output"; call: string; delta: string }
  /** Without `pause`, the turn goes on. A retry discards the streamed text. */
  | { type: "pause"; pause?: Pause }
  /** The turn's total so far. */
  | { type: "usage"; usage: Usage }
  | { type: "ended"; capture: string; outcome: TurnOutcome };

/** Characters of a running command's output that a view keeps. */
const LIVE_OUTPUT = 20_000;

/** Brings a running turn up to date. Events that the view already includes change nothing. */
export function applyTurnEvent(view: TurnView, event: TurnEvent): TurnView {
  if (view.id !== event.turn || !view.live || event.sequence <= view.live.sequence) return view;
  const live = { ...view.live, sequence: event.sequence };
  const cleared = { ...live, text: "", reasoning: "", drafting: undefined };
  switch (event.type) {
    case "started":
      return event.view;
    case "text":
    case "reasoning":
      return { ...view, live: { ...live, [event.type]: live[event.type] + event.delta } };
    case "drafting":
      return { ...view, live: { ...live, drafting: event.tool } };
    case "item":
      return {
        ...view,
        items: withItem(view.items, event.item),
        live: event.item.kind === "answer" ? cleared : live,
      };
    case "output":
      return { ...view, live, items: view.items.map((item) => withOutput(item, event.call, event.delta)) };
    case "pause":
      return { ...view, live: { ...(event.pause?.type === "retry" ? cleared : live), pause: event.pause } };
    case "usage":
      return { ...view, live, usage: event.usage };
    case "ended":
      return { ...view, live: undefined, capture: event.capture, outcome: event.outcome };
  }
}

/** How full the context was at the last answer among these turns. */
export function contextAfter(turns: readonly TurnView[]): ContextUse | undefined {
  const answers = turns.flatMap(({ items }) => items.filter((item) => item.kind === "answer"));
  return answers.findLast(({ cut }) => cut !== "interrupted")?.context;
}

/** A count stays null only while no part reported it. */
export function addUsage(a: Usage, b: Usage | undefined): Usage {
  const add = (key: keyof Usage): number | null => {
    const more = b?.[key] ?? null;
    return more === null ? a[key] : (a[key] ?? 0) + more;
  };
  return { input: add("input"), cached: add("cached"), output: add("output") };
}

export const noUsage: Usage = { input: null, cached: null, output: null };

function withItem(items: TurnItem[], item: TurnItem): TurnItem[] {
  const index = items.findIndex(({ id }) => id === item.id);
  if (index >= 0) return items.with(index, item);
  // A call is logged when it ends, so what is captured meanwhile comes before it.
  const running = items.findIndex((each) => each.kind === "tool" && each.status === "running");
  return item.kind === "capture" && running >= 0 ? items.toSpliced(running, 0, item) : [...items, item];
}

function withOutput(item: TurnItem, call: string, delta: string): TurnItem {
  if (item.kind !== "tool" || item.id !== call) return item;
  return { ...item, output: (item.output + delta).slice(-LIVE_OUTPUT) };
}
