import type {
  Author,
  EventRecord,
  RenameRecord,
  StatusRecord,
  ThreadRecord,
  ThreadStatus,
} from "../protocol/records.ts";
import { isOwnEdit } from "../protocol/views.ts";

export interface Thread extends Omit<ThreadStart, "type"> {
  status: ThreadStatus;
  reason?: string;
  formerReason?: string;
  /** The end of its line of events, which during a turn can be a message. */
  head: string | null;
  /** The last capture on that line. */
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
  /** Whether a person changed files on it by hand. */
  edited: boolean;
  title?: string;
  /** The title is one that somebody chose. */
  retitled?: true;
  agent?: Author;
}

/** A placeholder is never logged, and gives way to the thread's own record. */
export type ThreadStart = ThreadRecord & { placeholder?: true };

type ThreadChange = EventRecord | RenameRecord | StatusRecord;

interface Events {
  event(id: string | null): EventRecord | undefined;
  captureBefore(event: EventRecord): EventRecord | undefined;
}

/**
 * Folds records into threads. An event extends its thread once its parent links lead back to the thread's base,
 * whatever order they arrive in:
 *
 *     base ← a ← b ← c      arriving as a, c, b: the head is a, still a, and then c
 *
 * Links cannot rank two events of one thread that share a parent. The one that is linked last becomes the head.
 */
export class Threads {
  readonly byId = new Map<string, Thread>();
  readonly byName = new Map<string, Thread>();
  readonly formerNames = new Set<string>();

  /** Changes that cannot take effect yet, by the id of the thread or the parent that each waits for. */
  readonly #waiting = new Map<string, ThreadChange[]>();
  readonly #unlinked = new Set<string>();
  /** The ids of captures that some thread has as its base, and that have not arrived. */
  readonly #missingBases = new Set<string | null>();

  constructor(private readonly events: Events) {}

  apply(record: ThreadStart | ThreadChange): void {
    if (record.type === "capture" && this.#missingBases.delete(record.id)) this.#supplyBase(record.id);
    const ready = record.type === "thread" ? this.#start(record) : [record];
    for (const change of ready) for (const next of this.#change(change)) ready.push(next);
  }

  /** Returns the changes that waited for the thread. */
  #start(record: ThreadStart): ThreadChange[] {
    const known = this.byId.get(record.id);
    if (known && !known.placeholder) return [];
    const original = record.alternativeOf === undefined ? undefined : this.byId.get(record.parent ?? "");
    if (original) original.superseded = true;
    const base = this.events.event(record.base);
    const tip = base?.type === "capture" ? base.id : null;
    if (!base) this.#missingBases.add(record.base);
    const { type: _type, ...identity } = record;
    const thread: Thread = {
      ...identity,
      ...(original?.retitled && { title: original.title, retitled: true }),
      status: "active",
      head: tip,
      tip,
      updated: record.time,
      turns: 0,
      worked: false,
      family: original?.family ?? record.id,
      superseded: false,
      renamed: false,
      edited: false,
    };
    this.byId.set(thread.id, thread);
    this.byName.set(thread.name, thread);
    return this.#release(thread.id);
  }

  #supplyBase(id: string): void {
    for (const thread of this.byId.values()) {
      if (thread.base !== id) continue;
      thread.head ??= id;
      thread.tip ??= id;
    }
  }

  /** Makes the change or lets it wait. Returns the changes that waited for it. */
  #change(change: ThreadChange): ThreadChange[] {
    const thread = this.byId.get(change.thread ?? "");
    const awaited = this.#awaitedBy(change, thread);
    if (awaited !== undefined) {
      if ("id" in change) this.#unlinked.add(change.id);
      const others = this.#waiting.get(awaited);
      if (others) others.push(change);
      else this.#waiting.set(awaited, [change]);
    } else if ("id" in change) {
      this.#unlinked.delete(change.id);
      if (thread) this.#advance(thread, change);
      return this.#release(change.id);
    } else if (thread && change.type === "rename") {
      if (change.name !== thread.name) this.#rename(thread, change.name);
      if (change.title !== undefined) Object.assign(thread, { title: change.title, retitled: true });
    } else if (thread && change.type === "status") {
      thread.formerReason =
        change.status === "abandoned" ? undefined : (thread.reason ?? thread.formerReason);
      thread.status = change.status;
      thread.reason = change.reason;
    }
    return [];
  }

  /** A thread needs nothing from above its base, so it can be read without the history that it was forked from. */
  #awaitedBy(change: ThreadChange, thread: Thread | undefined): string | undefined {
    if (change.thread !== null && !thread) return change.thread;
    if (!("id" in change) || change.parent === null || change.parent === thread?.base) return undefined;
    return this.events.event(change.parent) && !this.#unlinked.has(change.parent) ? undefined : change.parent;
  }

  #release(id: string): ThreadChange[] {
    const changes = this.#waiting.get(id) ?? [];
    this.#waiting.delete(id);
    return changes;
  }

  #advance(thread: Thread, event: EventRecord): void {
    thread.head = event.id;
    thread.tip = (event.type === "capture" ? event : this.events.captureBefore(event))?.id ?? null;
    thread.updated = event.time;
    thread.worked ||= event.kind !== "carry";
    thread.edited ||= event.type === "capture" && isOwnEdit(event);
    if (event.kind === "answer" || event.kind === "turn") thread.agent = event.author;
    if (event.kind === "manual") thread.title ??= event.label;
    // A thread from elsewhere holds the turns that it inherited, and they give it no title.
    if (thread.owner && event.id === thread.base) thread.turns = 0;
    if (event.kind !== "prompt") return;
    thread.superseded = false;
    if (thread.turns++ === 0 && !thread.retitled) thread.title = event.label;
  }

  #rename(thread: Thread, name: string): void {
    if (this.byName.get(thread.name) === thread) this.byName.delete(thread.name);
    this.formerNames.add(thread.name);
    thread.name = name;
    thread.renamed = true;
    this.byName.set(name, thread);
  }
}
