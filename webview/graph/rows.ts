import type { GraphState } from "../../server/protocol/panels/graph.ts";
import { authorName, captureTitle } from "../../server/protocol/phrases.ts";
import type { CaptureInfo, ThreadInfo } from "../../server/protocol/views.ts";
import type { LaneNode } from "./lanes.ts";

export interface Filter {
  /** Words that must all occur in a capture's label, or in its thread's name or drop reason; or the start of its id. */
  text: string;
  /** As {@link authorName} gives it; empty for anyone. */
  author: string;
  steps: boolean;
  abandoned: boolean;
}

export const noFilter: Filter = { text: "", author: "", steps: false, abandoned: true };

/** A capture that the graph shows. Its `parent` is the nearest one before it that is shown too. */
export interface Row extends LaneNode {
  capture: CaptureInfo;
  /** Undefined for a capture on the side. */
  thread: ThreadInfo | undefined;
  /** The threads that end here. */
  tips: ThreadInfo[];
  /** Its thread is abandoned, and no other builds on it. */
  isLeftBehind: boolean;
}

type Source = Pick<GraphState, "captures" | "threads" | "position" | "file">;

/** The rows that pass the filter, oldest first. */
export function rowsOf(source: Source, filter: Filter): Row[] {
  const threads = new Map(source.threads.map((thread) => [thread.id, thread]));
  const shownThreads = source.threads.filter(
    ({ status, current }) => filter.abandoned || current || status !== "abandoned",
  );
  const tips = new Map<string | null, ThreadInfo[]>();
  for (const thread of shownThreads) tips.set(thread.tip, [...(tips.get(thread.tip) ?? []), thread]);
  const isPlace = placesOf(source, shownThreads, filter);
  const matches = matcherOf(source, filter);
  const heirs = heirsOf(source, threads);

  const rows: Row[] = [];
  /** For each capture, the row that stands for it: its own, or that of its nearest ancestor that has one. */
  const rowFor = new Map<string | null, number | undefined>();
  for (const capture of source.captures) {
    const thread = threads.get(capture.thread ?? "");
    const parent = rowFor.get(capture.parent);
    const ending = tips.get(capture.id) ?? [];
    const isShown = isPlace(capture, thread) && matches(capture, thread ? [thread, ...ending] : ending);
    rowFor.set(capture.id, isShown ? rows.length : parent);
    if (isShown)
      rows.push({
        capture,
        thread,
        tips: ending,
        parent,
        line: (heirs.get(capture.id) ?? thread)?.id ?? "",
        isLeftBehind: thread?.status === "abandoned" && !heirs.has(capture.id),
        succeeds: thread?.parent === null,
      });
  }
  return rows;
}

export function isSearching({ text, author }: Filter, file: Source["file"]): boolean {
  return text.trim() !== "" || author !== "" || file !== undefined;
}

/** For each capture of an abandoned thread that a live one builds on, that thread: a shipped one, or else the oldest. */
function heirsOf({ captures }: Source, threads: Map<string, ThreadInfo>): Map<string | null, ThreadInfo> {
  const builtOnBy = new Map<string | null, ThreadInfo>();
  const offer = (capture: string | null, thread: ThreadInfo): void => {
    const known = builtOnBy.get(capture);
    const rank = ({ status }: ThreadInfo): number => Number(status === "shipped");
    if (!known || (rank(thread) - rank(known) || known.created - thread.created) > 0)
      builtOnBy.set(capture, thread);
  };
  for (const thread of threads.values()) if (thread.status !== "abandoned") offer(thread.tip, thread);
  for (const { id, parent, thread: maker } of captures.toReversed()) {
    const thread = threads.get(maker ?? "");
    const isAbandoned = thread?.status === "abandoned";
    const heir = isAbandoned ? builtOnBy.get(id) : thread;
    if (heir) offer(parent, heir);
    if (!isAbandoned) builtOnBy.delete(id);
  }
  return builtOnBy;
}

/** Hides steps and abandoned work, but never what a thread that is shown leaves from, ends at or builds on. */
function placesOf(
  { captures, threads, position }: Source,
  shown: ThreadInfo[],
  filter: Filter,
): (capture: CaptureInfo, thread: ThreadInfo | undefined) => boolean {
  const needed = new Set([position, ...shown.map(({ tip }) => tip)]);
  const anchors = new Set([...needed, ...threads.map(({ base }) => base)]);
  for (const { id, parent, thread } of captures.toReversed()) {
    if (thread === null) anchors.add(parent);
    if (needed.has(id)) needed.add(parent);
  }
  return ({ id, kind }, thread) => {
    if (kind === "step" && !filter.steps && !anchors.has(id)) return false;
    return filter.abandoned || thread?.status !== "abandoned" || needed.has(id);
  };
}

function matcherOf(
  { captures, file }: Source,
  { text, author }: Filter,
): (capture: CaptureInfo, threads: ThreadInfo[]) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const changers = new Set(file?.captures);
  // A turn answers for its steps.
  const turns = new Set(
    captures.filter(({ id, kind }) => kind === "step" && changers.has(id)).map(({ turn }) => turn),
  );
  return (capture, threads) => {
    if (author !== "" && authorName(capture.author) !== author) return false;
    if (file && !changers.has(capture.id) && !(capture.kind === "turn" && turns.has(capture.turn)))
      return false;
    if (words.length === 0) return true;
    const about = [
      capture.label ?? captureTitle(capture),
      ...threads.flatMap((thread) => [thread.name, thread.retitled && thread.title, thread.reason]),
    ];
    const haystack = about.join("\n").toLowerCase();
    return words.every(
      (word) => haystack.includes(word) || (word.length >= 4 && capture.id.startsWith(word)),
    );
  };
}
