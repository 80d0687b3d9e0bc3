import type {
  HeadRecord,
  IntentRecord,
  JournalRecord,
  OperationRecord,
  PositionRecord,
} from "../protocol/records.ts";

/** What this folder did with its history: where it is, and what can be undone. */
export class Journal {
  position: PositionRecord | undefined;
  /** It holds for as long as the folder stays at one capture. */
  oldFilesUnder: PositionRecord["oldFilesUnder"];
  /** A rewrite of the folder that began and has not ended. */
  intent: IntentRecord | undefined;
  readonly protectedPaths = new Set<string>();
  /** Paths that were released although they hold something purged. */
  readonly exemptPaths = new Set<string>();
  /** Both are oldest first. */
  readonly operations: OperationRecord[] = [];
  readonly heads: HeadRecord[] = [];

  #undoable: OperationRecord[] = [];
  #redoable: OperationRecord[] = [];

  apply(record: JournalRecord): void {
    switch (record.type) {
      case "position":
        if (record.oldFilesUnder ?? record.capture !== this.position?.capture)
          this.oldFilesUnder = record.oldFilesUnder;
        this.position = record;
        // Even if damage took the record that settled it, an intent cannot outlive the next move.
        this.intent = undefined;
        return;
      case "intent":
        this.intent = record;
        return;
      case "settled":
        this.intent = undefined;
        return;
      case "protection":
        for (const path of record.remove) this.protectedPaths.delete(path);
        for (const path of record.add) this.protectedPaths.add(path);
        for (const path of record.exempt ?? []) this.exemptPaths.add(path);
        return;
      case "head":
        this.heads.push(record);
        return;
      case "operation":
        return this.#addOperation(record);
    }
  }

  /** The entry that an undo or a redo would reverse. */
  next(direction: "undo" | "redo"): OperationRecord | undefined {
    return (direction === "undo" ? this.#undoable : this.#redoable).at(-1);
  }

  /** Whether the operation that made a capture has been undone, and not redone. */
  isUndone(capture: string): boolean {
    let entry = this.operations.findLast(({ reversal }) => reversal?.capture === capture);
    let isUndone = false;
    for (const later of entry ? this.operations.slice(this.operations.lastIndexOf(entry)) : [])
      if (later.reverses !== undefined && later.reverses === entry?.id)
        [entry, isUndone] = [later, !isUndone];
    return isUndone;
  }

  #addOperation(entry: OperationRecord): void {
    this.operations.push(entry);
    if (!entry.reversal) return;
    if (entry.reverses === undefined) {
      this.#undoable.push(entry);
      this.#redoable = [];
      return;
    }
    const [from, to] =
      entry.name === "undo" ? [this.#undoable, this.#redoable] : [this.#redoable, this.#undoable];
    if (from.at(-1)?.id === entry.reverses) from.pop();
    to.push(entry);
  }
}
