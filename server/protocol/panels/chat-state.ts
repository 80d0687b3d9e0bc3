import type { Question } from "../caller.ts";
import type { ErrorValue } from "../errors.ts";
import type { AgentListing } from "../find-agent.ts";
import type { AgentOptions } from "../hosted-agents.ts";
import { hostable } from "../hosted-agents.ts";
import type { FileChange } from "../snapshot.ts";
import type { Value } from "../table.ts";
import { applyTurnEvent, type TurnEvent, type TurnView } from "../turn-view.ts";
import type { ThreadInfo } from "../views.ts";
import type { NextSteps } from "./bridge.ts";
import type { Attached } from "./chat.ts";

/** Turns are read and drawn this many at a time from the end, so a long chat costs what a short one does. */
export const PAGE_OF_TURNS = 20;

export type ChatUpdate =
  /** A turn that the page already has is given by its id. */
  | { type: "state"; state: ChatState; turns: (TurnView | string)[] }
  | { type: "events"; events: TurnEvent[] }
  /** Adds to what is in a root's text box. */
  | { type: "draft"; folder: string; text: string; attached: Attached[] };

/** All that the chat shows, but for the turns. */
export interface ChatState {
  workspace: "open" | "empty" | "untrusted";
  /** The id of the root that is shown. */
  folder?: string;
  /** Set where there are several roots. */
  folderName?: string;
  loading: boolean;
  problem?: ErrorValue;
  /** What the last move did, with the titles of its buttons. */
  notice?: { text: string; buttons: string[] };
  /** The model that would answer. Without one, the chat offers to set one up. */
  model?: string;
  /** The setting for its reasoning effort. */
  effort?: string;
  /** The hosted agent that would answer, in place of a model. */
  hosted?: AgentOptions & { name: string };
  /** The agents on this machine, while the chat is empty. */
  found: Pick<AgentListing, "name" | "title" | "state">[];
  /** Missing until the folder has a store. */
  shown?: ShownThread;
  questions: AskedQuestion[];
  /** Of the folder, whichever thread is shown. */
  pending: PendingFileRow[];
  nextSteps: NextSteps;
}

export interface PendingFileRow extends FileChange {
  hunks: number;
  /** It changes code under a constraint. */
  isFlagged: boolean;
}

export interface ShownThread
  extends Pick<
    Value<"conversation">,
    "capture" | "earlier" | "omitted" | "usage" | "agent" | "outside" | "rewound"
  > {
  thread: ThreadInfo;
  /** The folder is somewhere else. */
  away: boolean;
  /** It shows what was selected, and not what the folder's own chat would. */
  selected: boolean;
}

export interface AskedQuestion extends Question {
  /** Who asks, when that is not the thread that is shown. */
  asker?: string;
}

/** What has to happen before a prompt can run. */
export type SendWay = "here" | "background" | "goto" | "fork";

export function sendWay(shown: ShownThread | undefined): SendWay {
  if (!shown) return "here";
  const { settings, running } = shown.thread;
  if (shown.earlier || shown.thread.owner || (settings.external && !hostable(shown.outside))) return "fork";
  if (!shown.away) return "here";
  return running === "scratch" || settings.sandbox === "scratch" || settings.stub ? "background" : "goto";
}

/** Whether the next prompt is bound to the model that answered before. One that needs a fork is not. */
export function isPinned(shown: ShownThread | undefined): boolean {
  return shown?.agent?.pinned === true && sendWay(shown) !== "fork";
}

/** A thread's turns after one of its events. Only the last turn can be running. */
export function withTurnEvent(turns: TurnView[], event: TurnEvent): TurnView[] {
  const last = turns.at(-1);
  if (last?.id === event.turn) return turns.with(-1, applyTurnEvent(last, event));
  const isNew = event.type === "started" && !turns.some(({ id }) => id === event.turn);
  return isNew ? [...turns, event.view] : turns;
}
