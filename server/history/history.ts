import type {
  CaptureRecord,
  CheckRecord,
  EventRecord,
  KnowledgeRecord,
  LogRecord,
  PurgeRecord,
  StatusRecord,
  ThreadRecord,
} from "../protocol/records.ts";
import { Journal } from "./journal.ts";
import { advance, lostThread, startThread, type Thread } from "./thread.ts";

/**
 * All that the log says, folded. It does no I/O. A record that damage took away leaves a gap,
 * and everything around the gap is still there.
 */
export class History {
  readonly journal = new Journal();
  /** Each of these lists is oldest first. */
  readonly captures: CaptureRecord[] = [];
  readonly statuses: StatusRecord[] = [];
  readonly knowledge: KnowledgeRecord[] = [];
  readonly checks: CheckRecord[] = [];
  readonly purges: PurgeRecord[] = [];

  readonly #events = new Map<string, EventRecord>();
  /** For each event, the nearest capture above it. */
  readonly #captureBefore = new Map<string, CaptureRecord>();
  readonly #threads = new Map<string, Thread>();
  readonly #threadsByName = new Map<string, Thread>();
  readonly #formerNames = new Set<string>();
  /** For each family of versions, the one that the folder was last on. */
  readonly #lastShown = new Map<string, Thread>();
  readonly #order = new WeakMap<LogRecord, number>();
  #length = 0;

  apply(record: LogRecord): void {
    this.#order.set(record, this.#length++);
    switch (record.type) {
      case "capture":
      case "message":
        return this.#addEvent(record);
      case "thread":
        return void this.#addThread(record);
      case "rename":
        return this.#rename(this.#mentioned(record.thread, record.time), record.name);
      case "status":
        return this.#setStatus(record);
      case "knowledge":
        return void this.knowledge.push(record);
      case "check":
        return void this.checks.push(record);
      case "purge":
        return this.#purge(record);
      case "position": {
        const thread = this.#mentioned(record.thread, 0);
        this.#lastShown.set(thread.family, thread);
        return this.journal.apply(record);
      }
      default:
        return this.journal.apply(record);
    }
  }

  event(id: string | null | undefined): EventRecord | undefined {
    return id ? this.#events.get(id) : undefined;
  }

  capture(id: string | null | undefined): CaptureRecord | undefined {
    const event = this.event(id);
    return event?.type === "capture" ? event : undefined;
  }

  /** The nearest capture above an event: for a capture, its parent. */
  captureBefore(event: EventRecord): CaptureRecord | undefined {
    return this.#captureBefore.get(event.id);
  }

  /** Oldest first. */
  events(): IterableIterator<EventRecord> {
    return this.#events.values();
  }

  thread(id: string | null | undefined): Thread | undefined {
    return id ? this.#threads.get(id) : undefined;
  }

  threadNamed(name: string): Thread | undefined {
    return this.#threadsByName.get(name);
  }

  /** Whether a thread has this name, or had it before it was renamed. */
  knowsName(name: string): boolean {
    return this.#threadsByName.has(name) || this.#formerNames.has(name);
  }

  /** Oldest first. */
  threads(): Thread[] {
    return [...this.#threads.values()];
  }

  /** An alternative stays out of lists, unless a person would look for their work there. */
  isFolded(thread: Thread): boolean {
    const { alternativeOf, family, renamed, status, superseded, turns } = thread;
    if (alternativeOf === undefined || renamed || status === "shipped") return false;
    return this.#lastShown.get(family) !== thread && (superseded || turns <= 1);
  }

  /** The thread that the folder is on. */
  get current(): Thread {
    const thread = this.thread(this.journal.position?.thread);
    if (!thread) throw new Error("The workspace has no thread yet.");
    return thread;
  }

  /** The capture that the folder is at; undefined until the first. */
  get present(): CaptureRecord | undefined {
    return this.capture(this.journal.position?.capture) ?? this.capture(this.current.tip);
  }

  /** Whether one record was logged before another. Clocks can be set back, so times cannot tell. */
  precedes(earlier: LogRecord, later: LogRecord): boolean {
    return (this.#order.get(earlier) ?? Infinity) < (this.#order.get(later) ?? Infinity);
  }

  #addEvent(event: EventRecord): void {
    this.#events.set(event.id, event);
    const thread =
      event.thread === null ? undefined : this.#mentioned(event.thread, event.time, event.parent);
    // Where damage took the parent, the event is joined to what is left of its thread.
    if (event.parent !== null && !this.#events.has(event.parent)) event.parent = thread?.head ?? null;
    const parent = this.event(event.parent);
    const before = parent?.type === "capture" ? parent : parent && this.captureBefore(parent);
    if (before) this.#captureBefore.set(event.id, before);
    if (event.type === "capture") this.captures.push(event);
    if (thread) advance(thread, event);
  }

  #addThread(record: ThreadRecord): Thread {
    const replaced = record.alternativeOf === undefined ? undefined : this.thread(record.parent);
    if (replaced) replaced.superseded = true;
    const thread = startThread(record, this.capture(record.base)?.id ?? null, replaced?.family);
    this.#threads.set(thread.id, thread);
    this.#threadsByName.set(thread.name, thread);
    return thread;
  }

  /** The thread that a record names, made anew if damage took its own record. */
  #mentioned(id: string, time: number, base: string | null = null): Thread {
    return this.#threads.get(id) ?? this.#addThread(lostThread(id, time, base));
  }

  #rename(thread: Thread, name: string): void {
    if (this.#threadsByName.get(thread.name) === thread) this.#threadsByName.delete(thread.name);
    this.#formerNames.add(thread.name);
    thread.name = name;
    thread.renamed = true;
    this.#threadsByName.set(name, thread);
  }

  #setStatus(record: StatusRecord): void {
    const thread = this.#mentioned(record.thread, record.time);
    thread.status = record.status;
    thread.reason = record.reason;
    this.statuses.push(record);
  }

  #purge(record: PurgeRecord): void {
    const replace = (id: string): string => record.replacements[id] ?? id;
    for (const event of this.#events.values()) {
      if (event.type === "message") {
        event.body = replace(event.body);
      } else {
        event.tree = replace(event.tree);
        // A capture that had no manifest gets the one listed under its own id.
        event.manifest = record.replacements[event.id] ?? (event.manifest && replace(event.manifest));
      }
    }
    for (const revision of this.knowledge) revision.index = replace(revision.index);
    for (const check of this.checks) check.output = replace(check.output);
    const { position } = this.journal;
    if (position) position.arrivedWith = undefined;
    this.purges.push(record);
  }
}
