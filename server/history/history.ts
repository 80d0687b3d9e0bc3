/** History is what the log means: its records, folded into events, threads and the journal. It does no I/O. */

import type {
  CaptureRecord,
  CheckRecord,
  EventRecord,
  KeepRecord,
  KnowledgeRecord,
  LogRecord,
  PurgeRecord,
  StatusRecord,
} from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { Journal } from "./journal.ts";
import { type ObjectHolders, replaceObjects } from "./object-fields.ts";
import { Sessions } from "./sessions.ts";
import { type Thread, Threads } from "./thread.ts";

/** HEAD moved while the folder was at this capture. */
export interface HeadMove {
  capture: string;
  /** Those that were made here on that occasion, from its files or from edits on top of them. */
  commits: string[];
  /** After a commit: the next capture there that is not git's, which is the first to hold such edits. */
  after?: string;
}

/**
 * The fold invents no record, and only a purge changes one. A record may name an event or a thread that comes
 * later or never, as in a history from elsewhere. `repair.ts` closes the gaps that damage leaves in the local log.
 */
export class History {
  journal = new Journal();
  sessions = new Sessions();
  /** Each of these lists is in the order of the log. */
  readonly captures: CaptureRecord[] = [];
  /** One of these joins `captures` only once the folder has gone to it, or a thread or a capture goes on from it. */
  readonly autoCaptures: CaptureRecord[] = [];
  readonly knowledge: KnowledgeRecord[] = [];
  readonly checks: CheckRecord[] = [];
  readonly statuses: StatusRecord[] = [];
  readonly purges: PurgeRecord[] = [];
  readonly headMoves: HeadMove[] = [];

  /** For each thread that the folder was on: the later, the higher. */
  readonly shownAt = new Map<Thread, number>();
  /** By the capture that they were made at. */
  readonly keeps = new Map<string, KeepRecord[]>();

  readonly #events = new Map<string, EventRecord>();
  readonly #unusedAutoCaptures = new Set<CaptureRecord>();
  /** The ids that some event names as its parent, and that have not arrived. */
  readonly #missingParents = new Set<string>();
  /** Answers of `captureBefore` that lie past one or more messages, by id. */
  readonly #captureAbove = new Map<string, string>();
  #threads = new Threads(this);
  /** For each family of versions, the one that the folder was last on. */
  readonly #lastShown = new Map<string, Thread>();
  readonly #checksByTree = new Map<ObjectId, CheckRecord[]>();
  readonly #threadRecords = new Map<string, LogRecord>();
  readonly #order = new WeakMap<LogRecord, number>();
  #lastCommit: HeadMove | undefined;
  #length = 0;

  apply(record: LogRecord): void {
    if (!this.#order.has(record)) this.#order.set(record, this.#length++);
    switch (record.type) {
      case "capture":
      case "message":
        return this.#addEvent(record);
      case "thread":
        this.#use(record.base);
        this.#threadRecords.set(record.id, record);
        return this.#threads.apply(record);
      case "rename":
        return this.#threads.apply(record);
      case "status":
        this.statuses.push(record);
        return this.#threads.apply(record);
      case "knowledge":
        return void this.knowledge.push(record);
      case "check":
        this.checks.push(record);
        return this.#indexCheck(record);
      case "keep":
        return void this.keeps.set(record.capture, [...(this.keeps.get(record.capture) ?? []), record]);
      case "session":
        return this.sessions.apply(record);
      case "purge":
        return this.#purge(record);
      case "head": {
        const capture = this.journal.position && this.thread(this.journal.position.thread) && this.present;
        const commits = record.steps.flatMap(({ kind, commit }) => (kind === "commit" && commit) || []);
        if (capture && record.steps.length > 0) {
          this.headMoves.push({ capture: capture.id, commits });
          if (commits.length > 0) this.#lastCommit = this.headMoves.at(-1);
        }
        return this.journal.apply(record);
      }
      case "position": {
        this.#use(record.capture);
        const thread = this.thread(record.thread);
        if (thread) this.#lastShown.set(thread.family, thread);
        if (thread) this.shownAt.set(thread, this.#length);
        return this.journal.apply(record);
      }
      default:
        return this.journal.apply(record);
    }
  }

  /** For folding the log again, after a purge has rewritten it. */
  clear(): void {
    const lists = [
      this.captures,
      this.autoCaptures,
      this.knowledge,
      this.checks,
      this.statuses,
      this.purges,
      this.headMoves,
    ];
    const indexes = [
      this.keeps,
      this.shownAt,
      this.#checksByTree,
      this.#events,
      this.#unusedAutoCaptures,
      this.#missingParents,
      this.#captureAbove,
      this.#lastShown,
      this.#threadRecords,
    ];
    for (const list of lists) list.length = 0;
    for (const index of indexes) index.clear();
    this.journal = new Journal();
    this.sessions = new Sessions();
    this.#threads = new Threads(this);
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
    let above: EventRecord | undefined = event;
    do above = this.event(this.#captureAbove.get(above.id) ?? above.parent);
    while (above?.type === "message");
    if (above && above.id !== event.parent) this.#captureAbove.set(event.id, above.id);
    return above;
  }

  /** In the order of the log, where a local event always follows its parent. */
  events(): IterableIterator<EventRecord> {
    return this.#events.values();
  }

  /** With the automatic ones. */
  allCaptures(): CaptureRecord[] {
    return [...this.events()].filter((event) => event.type === "capture");
  }

  thread(id: string | null | undefined): Thread | undefined {
    return id ? this.#threads.byId.get(id) : undefined;
  }

  threadNamed(name: string): Thread | undefined {
    return this.#threads.byName.get(name);
  }

  /** Whether a thread has this name, or had it before it was renamed. */
  knowsName(name: string): boolean {
    return this.#threads.byName.has(name) || this.#threads.formerNames.has(name);
  }

  /** Oldest first. */
  threads(): Thread[] {
    return [...this.#threads.byId.values()];
  }

  /** An alternative stays out of lists, unless a person would look for their work there. */
  isFolded(thread: Thread): boolean {
    const { alternativeOf, edited, family, renamed, retitled, status, superseded, turns } = thread;
    if (alternativeOf === undefined || edited || renamed || retitled || status === "shipped") return false;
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

  /** Whether one record was logged before another. It says nothing of ancestry. Times cannot tell: clocks go back. */
  precedes(earlier: LogRecord, later: LogRecord): boolean {
    return (this.#order.get(earlier) ?? Infinity) < (this.#order.get(later) ?? Infinity);
  }

  /** Whether a record was logged before a thread was made. */
  precedesThread(record: LogRecord, thread: Thread): boolean {
    const start = this.#threadRecords.get(thread.id);
    return start !== undefined && this.precedes(record, start);
  }

  /** The latest check of a capture's files, on whichever capture it was run. */
  latestCheck({ tree }: CaptureRecord, command?: string): CheckRecord | undefined {
    return this.#checksByTree.get(tree)?.findLast((check) => check.command === (command ?? check.command));
  }

  /** The records whose objects the store must keep. A purge has replaced the ids in them. */
  objectHolders(): ObjectHolders {
    const { intent, position } = this.journal;
    return {
      event: [...this.events()],
      check: this.checks,
      intent: intent ? [intent] : [],
      position: position ? [position] : [],
      knowledge: this.knowledge,
    };
  }

  /** The first record with an id stands. An event that would be its own ancestor is left out, so walks end. */
  #addEvent(event: EventRecord): void {
    if (this.#events.has(event.id) || this.#closesLoop(event)) return;
    this.#events.set(event.id, event);
    this.#missingParents.delete(event.id);
    if (event.parent !== null && !this.#events.has(event.parent)) this.#missingParents.add(event.parent);
    if (event.kind === "auto") {
      this.autoCaptures.push(event);
      this.#unusedAutoCaptures.add(event);
    } else if (event.type === "capture") {
      this.#use(event.parent);
      this.captures.push(event);
      this.#noteCaptureAfterCommit(event);
    } else {
      this.sessions.apply(event);
    }
    this.#threads.apply(event);
  }

  #noteCaptureAfterCommit(capture: CaptureRecord): void {
    const move = this.#lastCommit;
    if (!move || move.after !== undefined || capture.kind === "git" || capture.kind === "carry") return;
    let before = this.captureBefore(capture);
    while (before?.kind === "git" && before.id !== move.capture) before = this.captureBefore(before);
    if (before?.id === move.capture) move.after = capture.id;
  }

  #indexCheck(check: CheckRecord): void {
    const tree = this.capture(check.capture)?.tree;
    if (tree) this.#checksByTree.set(tree, [...(this.#checksByTree.get(tree) ?? []), check]);
  }

  #use(id: string | null): void {
    const capture = this.capture(id);
    if (capture && this.#unusedAutoCaptures.delete(capture)) this.captures.push(capture);
  }

  #closesLoop(event: EventRecord): boolean {
    if (!this.#missingParents.has(event.id)) return event.parent === event.id;
    let top = event;
    for (let above = this.event(top.parent); above; above = this.event(top.parent)) top = above;
    return top.parent === event.id;
  }

  /** The records are changed in place, so that whoever holds one cannot read an object that was erased. */
  #purge(purge: PurgeRecord): void {
    for (const record of [...this.events(), ...this.knowledge, ...this.checks]) replaceObjects(record, purge);
    this.#checksByTree.clear();
    for (const check of this.checks) this.#indexCheck(check);
    if (this.journal.position) this.journal.position.arrivedWith = undefined;
    this.journal.exemptPaths.clear();
    this.purges.push(purge);
  }
}
