import type { History } from "../../history/history.ts";
import { hangsFrom, homeOf, isOnTimeline } from "../../history/lineage.ts";
import { type Target, type ThreadCapture, tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import { mention } from "../../protocol/phrases.ts";
import type { Author, ThreadRecord, ThreadSettings } from "../../protocol/records.ts";
import { chooseName, newId } from "../../workspace/records.ts";

export interface ForkDetails {
  author: Author;
  name?: string;
  /** The turn that the fork is another version of. */
  alternativeOf?: string;
  settings?: ThreadSettings;
}

/** The record of a fork of `source.thread` at `source.capture`. It logs nothing. */
export function newFork(history: History, source: ThreadCapture, details: ForkDetails): ThreadRecord {
  const { author, name, alternativeOf, settings } = details;
  const { thread, capture } = source;
  // Choices that its parent has not pinned by a turn yet would otherwise be lost.
  const unpinned =
    thread.turns === 0 ? { model: thread.settings.model, instructions: thread.settings.instructions } : {};
  const chosen = Object.entries(settings ?? {}).filter(([, value]) => value !== undefined);
  return {
    type: "thread",
    id: newId(),
    name: chooseName(history, name, alternativeOf ? "alternative" : "fork"),
    time: Date.now(),
    author,
    base: capture.id,
    root: thread.root,
    parent: thread.id,
    alternativeOf,
    settings: { ...unpinned, stub: thread.settings.stub, ...Object.fromEntries(chosen) },
  };
}

/** What a fork from `target` leaves from. Without a target that is now. */
export function forkSource(
  history: History,
  target: Target | undefined,
  parent: Thread | undefined,
): ThreadCapture {
  const { current } = history;
  const place = ((): ThreadCapture => {
    if (!target) return { thread: current, capture: history.present ?? tipOf(history, current) };
    if (target.type === "thread") return { thread: target.thread, capture: tipOf(history, target.thread) };
    // The capture that a new thread began from also ends another thread's conversation, which is not meant.
    const beganHere = hangsFrom(history, target.capture).id === current.root;
    return { thread: beganHere ? current : homeOf(history, target.capture), capture: target.capture };
  })();
  if (!parent) return place;
  if (isOnTimeline(history, parent, hangsFrom(history, place.capture))) return { ...place, thread: parent };
  throw new Failure(
    "invalid_argument",
    `${mention(place.capture)} is not on "${parent.name}".`,
    "Leave out the parent, or pick one of its captures.",
  );
}
