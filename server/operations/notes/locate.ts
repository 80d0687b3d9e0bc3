import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { entryAt } from "../../files/trees.ts";
import { symbolAt } from "../../notes/outline.ts";
import { type Place, placeIn } from "../../notes/place.ts";
import type { Version } from "../../notes/sources.ts";
import { countLines } from "../../notes/text.ts";
import { pathInside } from "../../protocol/containment.ts";
import { Failure } from "../../protocol/errors.ts";
import { type ObjectId, skipReasons } from "../../protocol/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** A file, or a line of it, as a person or an agent names it. */
export interface CodePosition {
  path: string;
  line?: number;
  endLine?: number;
  column?: number;
  unsaved?: string;
}

/** The symbol whose name is on the line, else the innermost one around it, else the file. */
export async function locate(workspace: Workspace, tree: ObjectId, position: CodePosition): Promise<Place> {
  const file = await locateFile(workspace, tree, position);
  if (position.line === undefined) return file;
  return placeIn(file, symbolAt(await workspace.notes.sources.outline(file), position.line, position.column));
}

/** What a note goes on: a selection, unless it is just one symbol; else the symbol at the line; else that line. */
export async function locateTarget(
  workspace: Workspace,
  tree: ObjectId,
  position: CodePosition,
): Promise<Place> {
  const { line, endLine } = position;
  if (endLine !== undefined && (line === undefined || endLine < line))
    throw new Failure(
      "invalid_argument",
      "A range needs a first line, no later than its last.",
      "Give it as PATH:3-5.",
    );
  const file = await locateFile(workspace, tree, { ...position, line: endLine ?? line });
  if (line === undefined) return file;
  const outline = await workspace.notes.sources.outline(file);
  const selected = outline.text
    .split("\n")
    .slice(line - 1, endLine ?? line)
    .map((text) => text.trim() !== "");
  const lines = { start: line + selected.indexOf(true), end: line + selected.lastIndexOf(true) };
  const isBlank = !selected.includes(true);
  const symbol =
    endLine === undefined || isBlank
      ? symbolAt(outline, line, position.column)
      : outline.symbols.find((each) => each.startLine === lines.start && each.endLine === lines.end);
  return symbol || isBlank ? placeIn(file, symbol) : { ...file, lines };
}

/** Checks that the file is captured and has the line. */
export async function locateFile(
  workspace: Workspace,
  tree: ObjectId,
  { path, line, unsaved }: CodePosition,
): Promise<Version> {
  const { sources } = workspace.notes;
  const file =
    unsaved === undefined
      ? await capturedFile(workspace, tree, path)
      : { path, blob: sources.hold(Buffer.from(unsaved)) };
  if (line === undefined) return file;
  const text = await sources.text(file.blob);
  if (line <= countLines(text)) return file;
  const last = countLines(text.replace(/\n$/, ""));
  throw new Failure(
    "invalid_argument",
    `${path} has no line ${line}: it ends at line ${last}.`,
    "Lines count from 1.",
  );
}

/** A line that was counted in an editor's unsaved text may be another symbol's on disk. */
export function requireSaved({ path, line }: CodePosition, unsaved: string[]): void {
  if (line === undefined || !unsaved.includes(path)) return;
  throw new Failure(
    "conflict",
    `${path} has text in an editor that could not be saved.`,
    "Save or revert it, and try again.",
  );
}

async function capturedFile(workspace: Workspace, tree: ObjectId, path: string): Promise<Version> {
  const entry = entryAt(workspace.objects, tree, path);
  if (entry?.mode === "tree") {
    throw new Failure("invalid_argument", `${path} is a folder.`, "Name a file in it.");
  }
  const linked = !entry || entry.mode === "symlink" ? await linkedFile(workspace, tree, path) : undefined;
  const file = linked ?? (entry && { path, blob: entry.id });
  if (file) return file;
  const reason = await workspace.files.leftOut(path);
  if (!reason)
    throw new Failure("not_found", `There is no file ${path}.`, "Paths are relative to the workspace.");
  throw new Failure(
    "invalid_argument",
    `Captures leave out ${path} (${skipReasons[reason]}), so it has no notes and no history.`,
    "Pick a file that is captured.",
  );
}

/** An editor shows a file under whichever link it was opened through. */
async function linkedFile(workspace: Workspace, tree: ObjectId, link: string): Promise<Version | undefined> {
  const real = await realpath(join(workspace.root, link)).catch(() => undefined);
  const path = real && pathInside(workspace.root, real);
  const blob = path && workspace.notes.lineage.blobAt(tree, path);
  return path && blob ? { path, blob } : undefined;
}
