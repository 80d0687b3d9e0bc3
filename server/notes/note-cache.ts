import { LRUCache } from "lru-cache";
import { pace } from "../base/pace.ts";
import { Queue } from "../base/queue.ts";
import type { CaptureRecord, NoteRevision } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import type { Checkpoints } from "../store/checkpoints.ts";
import { type Anchor, attachedAt, confirmed, type Note, type NoteView, withBaseline } from "./anchor.ts";
import { symbolAt } from "./outline.ts";
import { placeIn, unreadable } from "./place.ts";
import { reanchor, transplant } from "./reanchor.ts";
import type { Sources } from "./sources.ts";
import { type Lineage, LOOK_BACK, type Step } from "./step.ts";

interface Derived {
  notes: NoteView;
  /** What it would cost to derive again from the nearest checkpoint. A capture that moves nothing costs 1. */
  replayCost: number;
}

const REANCHORING_COST = 20;
const MAX_REPLAY_COST = 400;
/** Views stay in memory up to this many notes in all, with each view counting as a hundred more. */
const CACHED_NOTES = 100_000;
const VIEW_OVERHEAD = 100;

/** Derives each capture's notes from its parent's. The result depends on history alone, so any of it can be forgotten. */
export class NoteCache {
  readonly #derived = new LRUCache<string, Derived>({ maxSize: CACHED_NOTES });
  readonly #queue = new Queue();

  constructor(
    private readonly sources: Sources,
    private readonly lineage: Lineage,
    private readonly checkpoints: Checkpoints<Note> | undefined,
    private readonly stopping: AbortSignal,
  ) {}

  notesAt(capture: CaptureRecord): Promise<NoteView> {
    const known = this.#derived.get(capture.id);
    if (known) return Promise.resolve(known.notes);
    // Taking turns lets a later request go on from an earlier one's work.
    return this.#queue.run(() => this.#derive(capture));
  }

  /** The notes as they would be if a child of `parent` made that step. */
  async notesAfter(notes: NoteView, parent: CaptureRecord, step: Step): Promise<NoteView> {
    const moved = await this.#moved(notes, parent, step);
    return moved.length === 0 ? notes : new Map([...notes, ...moved]);
  }

  async #derive(target: CaptureRecord): Promise<NoteView> {
    const chain: CaptureRecord[] = [];
    let start: Derived | undefined;
    for (let at: CaptureRecord | undefined = target; at; at = this.lineage.parentOf(at)) {
      start = this.#derived.get(at.id);
      if (!start && this.checkpoints?.has(at.id)) start = await this.#restore(at);
      if (start) break;
      chain.push(at);
    }
    let { notes, replayCost } = start ?? { notes: new Map<string, Note>(), replayCost: 0 };
    let own: Map<string, Note> | undefined;
    const quoted = new Set(chain.flatMap((capture) => capture.notes?.map(({ from }) => from) ?? []));
    for (const capture of chain.reverse()) {
      await pace();
      this.stopping.throwIfAborted();
      const { moved, revised } = await this.#changesIn(capture, notes);
      if (moved.length + revised.length > 0) {
        // One copy serves the whole chain.
        own ??= new Map(notes);
        for (const [id, note] of [...moved, ...revised]) own.set(id, note);
        notes = own;
      }
      if (notes.size > 0) replayCost += moved.length > 0 ? REANCHORING_COST : 1;
      // Many notes make a large checkpoint, which is worth writing less often.
      if (replayCost >= MAX_REPLAY_COST + notes.size / 10) {
        await this.checkpoints?.save(capture.id, notes);
        replayCost = 0;
      }
      // An undo further down takes notes from here, and would otherwise derive them all over again.
      if (capture === target || quoted.has(capture.id)) {
        this.#remember(capture, { notes, replayCost });
        own = undefined;
      }
    }
    return notes;
  }

  async #restore(capture: CaptureRecord): Promise<Derived | undefined> {
    const notes = await this.checkpoints?.load(capture.id);
    return notes && this.#remember(capture, { notes, replayCost: 0 });
  }

  #remember(capture: CaptureRecord, derived: Derived): Derived {
    this.#derived.set(capture.id, derived, {
      size: Math.min(derived.notes.size + VIEW_OVERHEAD, CACHED_NOTES),
    });
    return derived;
  }

  async #changesIn(
    capture: CaptureRecord,
    notes: NoteView,
  ): Promise<Record<"moved" | "revised", [string, Note][]>> {
    const parent = this.lineage.parentOf(capture);
    const hasMoved = parent && parent.tree !== capture.tree && notes.size > 0;
    const moved = hasMoved
      ? await this.#moved(notes, parent, this.lineage.step(parent.tree, capture.tree))
      : [];
    const current = new Map(moved);
    const revised: [string, Note][] = [];
    for (const revision of capture.notes ?? []) {
      const anchor = await this.#anchorOf(
        revision,
        capture,
        current.get(revision.note) ?? notes.get(revision.note),
      );
      if (anchor) revised.push([revision.note, { revision, revisedIn: capture.id, anchor }]);
    }
    return { moved, revised };
  }

  async #moved(notes: NoteView, parent: CaptureRecord, step: Step): Promise<[string, Note][]> {
    const kept = [...notes.values()].filter(({ revision }) => revision.state !== "removed");
    const earlier = ({ attachedIn }: Anchor): ObjectId => this.#lookBack(parent, attachedIn);
    const next = await reanchor(
      this.sources,
      { ...step, earlier },
      kept.map(({ anchor }) => anchor),
    );
    const moved: [string, Note][] = [];
    for (const note of next.size > 0 ? kept : []) {
      const anchor = next.get(note.anchor);
      if (anchor) moved.push([note.revision.note, { ...note, anchor }]);
    }
    return moved;
  }

  /** Never further back than the note itself: a copy that was there before it is other code. */
  #lookBack(from: CaptureRecord, attachedIn: string): ObjectId {
    let at = from;
    for (let steps = 0; steps < LOOK_BACK && at.id !== attachedIn; steps++)
      at = this.lineage.parentOf(at) ?? at;
    return at.tree;
  }

  /** Undefined only where damage took the revision that placed the note. */
  async #anchorOf(
    revision: NoteRevision,
    capture: CaptureRecord,
    current: Note | undefined,
  ): Promise<Anchor | undefined> {
    if (revision.anchor) return this.#authored(revision.anchor, capture);
    const source = this.lineage.capture(revision.from);
    const taken = source && (await this.#derive(source)).get(revision.note)?.anchor;
    const anchor = taken ?? current?.anchor;
    if (!anchor) return undefined;
    const seenIn = anchor.lost?.tree ?? (taken ? source : capture).tree;
    // A removed note is not followed, so it waits like an orphan in case it is opened again.
    if (revision.state === "removed") return { ...anchor, lost: { tree: seenIn, candidates: [] } };
    if (current?.anchor.attachedIn !== anchor.attachedIn || current.revision.state === "removed") {
      return transplant(this.sources, this.lineage.step(seenIn, capture.tree), anchor);
    }
    // Following it capture by capture is surer than one leap, so this line's own place stands.
    if (taken) return withBaseline(this.sources, current.anchor, taken);
    return revision.state === current.revision.state ? confirmed(anchor) : anchor;
  }

  async #authored(at: NonNullable<NoteRevision["anchor"]>, { id, tree }: CaptureRecord): Promise<Anchor> {
    const { path, line, column, endLine } = at;
    const blob = this.lineage.blobAt(tree, path);
    // A purge can take the file out of the capture.
    if (blob === undefined) return { ...attachedAt(unreadable(at), id), lost: { tree, candidates: [] } };
    if (line === undefined) return attachedAt({ path, blob }, id);
    if (endLine !== undefined) return attachedAt({ path, blob, lines: { start: line, end: endLine } }, id);
    const symbol = symbolAt(await this.sources.outline({ path, blob }), line, column);
    return attachedAt(placeIn({ path, blob }, symbol), id);
  }
}
