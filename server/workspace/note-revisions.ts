import type { History } from "../history/history.ts";
import { append } from "../notes/groups.ts";
import { Failure } from "../protocol/errors.ts";
import type { CaptureRecord, NoteRevision } from "../protocol/records.ts";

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
