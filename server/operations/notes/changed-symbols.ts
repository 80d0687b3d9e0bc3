import { symbolChanges } from "../../notes/symbol-changes.ts";
import type { SymbolChange } from "../../protocol/notes.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The symbols that differ between two trees, by file and line. */
export function changedSymbols(workspace: Workspace, from: ObjectId, to: ObjectId): Promise<SymbolChange[]> {
  const { sources, lineage } = workspace.notes;
  return symbolChanges(sources, lineage.step(from, to).changesSince(from));
}
