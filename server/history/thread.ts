import { shortId } from "../protocol/phrases.ts";
import type { Author, EventRecord, ThreadRecord, ThreadStatus } from "../protocol/records.ts";

export interface Thread extends Omit<ThreadRecord, "type"> {
  status: ThreadStatus;
  reason?: string;
  /** Its latest event, which during a turn can be a message. */
  head: string | null;
  /** Its latest capture. */
  tip: string | null;
  updated: number;
  /** How many turns were begun on it, not counting inherited ones. */
  turns: number;
  /** Whether it holds anything besides what it started with. */
  worked: boolean;
  /** The thread that it is a version of, through any number of alternatives; else its own id. */
  family: string;
  /** Whether the conversation went on in an alternative, and has not gone on here since. */
  superseded: boolean;
  renamed: boolean;
  title?: string;
  agent?: Author;
}

export function startThread(record: ThreadRecord, tip: string | null, family = record.id): Thread {
  const { type: _type, ...identity } = record;
  return {
    ...identity,
    status: "active",
    head: tip,
    tip,
    updated: record.time,
    turns: 0,
    worked: false,
    family,
    superseded: false,
    renamed: false,
  };
}

export function advance(thread: Thread, event: EventRecord): void {
  thread.head = event.id;
  thread.updated = event.time;
  thread.worked ||= event.kind !== "carry";
  if (event.type === "capture") thread.tip = event.id;
  if (event.kind === "answer" || event.kind === "turn") thread.agent = event.author;
  if (event.kind === "manual") thread.title ??= event.label;
  if (event.kind !== "prompt") return;
  thread.superseded = false;
  if (thread.turns++ === 0) thread.title = event.label;
}

/** Stands in for a thread's own record when damage took it, so that its captures keep a home. */
export function lostThread(id: string, time: number, base: string | null): ThreadRecord {
  return {
    type: "thread",
    id,
    name: `recovered-${shortId(id)}`,
    time,
    author: { type: "person" },
    base,
    root: null,
    parent: null,
    settings: {},
  };
}
