import type { History } from "../history/history.ts";
import type { Thread } from "../history/thread.ts";
import type { CaptureRecord } from "../protocol/records.ts";
import type { CaptureInfo, ThreadInfo } from "../protocol/views.ts";
import { verdictOf } from "./checks.ts";
import type { Workspace } from "./workspace.ts";

export function describeCapture(history: History, capture: CaptureRecord): CaptureInfo {
  const { id, kind, thread, time, author, label, turn, outcome, git } = capture;
  const changed = capture.changedInTurn ?? capture.changed;
  const parent = history.captureBefore(capture)?.id ?? null;
  return {
    id,
    kind,
    parent,
    thread,
    time,
    author,
    changed,
    label,
    turn,
    outcome,
    git,
    check: verdictOf(history, capture),
  };
}

export function describeThread({ history, turns }: Workspace, thread: Thread): ThreadInfo {
  const { id, name, status, reason, tip, base, parent, alternativeOf, author, agent, title, settings } =
    thread;
  return {
    id,
    name,
    status,
    reason,
    current: thread === history.current,
    tip,
    base,
    parent,
    alternativeOf,
    owner: thread.owner,
    fetched: thread.fetched,
    folded: history.isFolded(thread),
    author,
    agent,
    title,
    retitled: thread.retitled,
    formerReason: thread.formerReason,
    settings,
    created: thread.time,
    updated: thread.updated,
    ended: tip === base ? undefined : history.capture(tip)?.outcome?.status,
    running: turns.onThread(id)?.sandbox,
    asking: turns.onThread(id)?.view?.live?.pause?.type === "question" || undefined,
    check: verdictOf(history, history.capture(tip)),
  };
}
