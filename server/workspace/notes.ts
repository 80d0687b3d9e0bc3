import { diffTrees, fileAt } from "../files/trees.ts";
import type { History } from "../history/history.ts";
import { sourceOf } from "../history/lineage.ts";
import type { Note, NoteView } from "../notes/anchor.ts";
import { append } from "../notes/groups.ts";
import { NoteCache } from "../notes/note-cache.ts";
import { type Change, Sources, type Version } from "../notes/sources.ts";
import type { Lineage, Step } from "../notes/step.ts";
import { Failure } from "../protocol/errors.ts";
import type { CaptureRecord, NoteRevision } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { version } from "../protocol/version.ts";
import { Checkpoints } from "../store/checkpoints.ts";
import { unlessLost } from "../store/lost.ts";
import type { Workspace } from "./workspace.ts";

/** What is derived from the log about notes, and the means to derive more. */
export interface NoteIndex {
  sources: Sources;
  lineage: Lineage;
  cache: NoteCache;
  revisions: Revisions;
}

/** Captures come in bursts, and deriving between two of them would only be in their way. */
const QUIET_MS = 250;

/** Waits for anchors that are still being derived. */
export async function notesAt(workspace: Workspace, capture: CaptureRecord | undefined): Promise<NoteView> {
  const { cache, revisions } = workspace.notes;
  return capture && !revisions.isEmpty ? cache.notesAt(capture) : new Map();
}

/** Has each capture's anchors derived after it has answered, so that nobody waits for a long chain of them. */
export function keepNotesAnchored(workspace: Workspace): void {
  let latest: CaptureRecord | undefined;
  const { stopping } = workspace.activity;
  const timer = setTimeout(() => {
    if (!latest || stopping.aborted) return;
    workspace.inBackground("Re-anchoring notes", () =>
      notesAt(workspace, latest).catch((error: unknown) => {
        if (!stopping.aborted) throw error;
      }),
    );
  }, QUIET_MS).unref();
  workspace.onRecorded((records) => {
    const capture = records.findLast((record) => record.type === "capture");
    if (!capture || capture.kind === "auto") return;
    latest = capture;
    timer.refresh();
  });
}

export function openNotes(workspace: Workspace): NoteIndex {
  const { objects, history, store, activity } = workspace;
  // A note outlives a damaged file as an orphan at worst. `verify` is what names the damage.
  const sources = new Sources((blob) => unlessLost(() => objects.readBlob(blob)));
  const lineage = lineageOf(workspace);
  // What another store purges must not stay here.
  const checkpoints = workspace.isForeign
    ? undefined
    : new Checkpoints<Note>(store.cachePath("notes"), `${version} ${history.purges.length}`);
  const cache = new NoteCache(sources, lineage, checkpoints, activity.stopping);
  return { sources, lineage, cache, revisions: new Revisions(history) };
}

function lineageOf({ history, objects }: Workspace): Lineage {
  const blobAt = (tree: ObjectId, path: string): ObjectId | undefined => fileAt(objects, tree, path)?.id;
  const changesBetween = async (from: ObjectId, to: ObjectId): Promise<Change[]> =>
    (await diffTrees(objects, from, to))
      .map(({ path, before, after }) => ({ path, before: before?.id, after: after?.id }))
      .filter(({ before, after }) => before !== after);
  return {
    capture: (id) => history.capture(id),
    parentOf: (capture) => sourceOf(history, capture),
    blobAt,
    step: (from, to) => ({
      from,
      changesSince: (tree) => changesBetween(tree, to),
      blobAt: (path) => blobAt(to, path),
    }),
  };
}

/** The same step, ending with one file replaced by contents that no tree holds. */
export function withVersion(lineage: Lineage, step: Step, { path, blob }: Version): Step {
  return {
    from: step.from,
    blobAt: (other) => (other === path ? blob : step.blobAt(other)),
    async changesSince(tree) {
      const others = (await step.changesSince(tree)).filter((change) => change.path !== path);
      const before = lineage.blobAt(tree, path);
      return before === blob ? others : [...others, { path, before, after: blob }];
    },
  };
}

export interface Revised {
  capture: CaptureRecord;
  revision: NoteRevision;
}

/** Every revision of every note, on any thread, oldest first. It catches up with history when asked. */
export class Revisions {
  readonly #byNote = new Map<string, Revised[]>();
  #indexed = 0;

  constructor(private readonly history: History) {}

  get isEmpty(): boolean {
    return this.all().size === 0;
  }

  all(): ReadonlyMap<string, Revised[]> {
    for (const capture of this.history.captures.slice(this.#indexed)) {
      for (const revision of capture.notes ?? []) append(this.#byNote, revision.note, { capture, revision });
    }
    this.#indexed = this.history.captures.length;
    return this.#byNote;
  }

  of(note: string): Revised[] {
    return this.all().get(note) ?? [];
  }

  /** The id of the note that an id or a unique prefix names. */
  find(prefix: string): string {
    if (this.all().has(prefix)) return prefix;
    const [id, ...others] = [...this.all().keys()].filter((note) => note.startsWith(prefix));
    if (id === undefined) {
      throw new Failure(
        "not_found",
        `There is no note "${prefix}".`,
        "List them with `forkpoint notes --others --resolved`.",
      );
    }
    if (others.length === 0) return id;
    throw new Failure(
      "invalid_argument",
      `"${prefix}" begins the ids of ${others.length + 1} notes.`,
      "Give more of the id.",
    );
  }
}
