/** The lines that a capture or a commit added, in one form, so that the two can be compared. */
import { LRUCache } from "lru-cache";
import { diffTrees } from "../../files/trees.ts";
import { lineMap, type Lines, linesOf, NO_LINES, splitLines } from "../../notes/line-map.ts";
import { editorText } from "../../notes/text.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { committedBytes } from "../../repository/blame.ts";
import { blobId } from "../../store/objects.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export interface Addition {
  path: string;
  /** The file afterwards. */
  file: Lines;
  /** Indexes in it. */
  added: number[];
}

/** Of a larger change, only this many files are looked at. */
export const MAX_FILES = 100;

/** Whether somebody wrote a capture's changes, and they did not merely come from git or from another capture. */
export function isWork({ kind, author }: CaptureRecord): boolean {
  return author.type !== "git" && !["start", "carry", "restore", "revert"].includes(kind);
}

export function capturedLines(
  { notes }: Workspace,
  capture: CaptureRecord | undefined,
  path: string,
): Promise<Lines> {
  return linesOf(notes.sources, capture && notes.lineage.blobAt(capture.tree, path));
}

export async function addedByCapture(
  workspace: Workspace,
  capture: CaptureRecord,
  path: string,
): Promise<Addition> {
  const before = await capturedLines(workspace, workspace.notes.lineage.parentOf(capture), path);
  return addition(path, before, await capturedLines(workspace, capture, path));
}

export async function additionsOf(workspace: Workspace, capture: CaptureRecord): Promise<Addition[]> {
  const parent = workspace.notes.lineage.parentOf(capture);
  const changes = parent && (await unlessLost(() => diffTrees(workspace.objects, parent.tree, capture.tree)));
  const additions: Addition[] = [];
  for (const { path } of changes?.filter(({ after }) => after).slice(0, MAX_FILES) ?? [])
    additions.push(await addedByCapture(workspace, capture, path));
  return additions;
}

/** `commit` is an id, or an id with `^`. */
export async function committedLines(workspace: Workspace, commit: string, path: string): Promise<Lines> {
  const known = workspace.cached(committedFiles);
  const key = `${commit}:${path}`;
  const cached = known.get(key);
  if (cached) return cached;
  const bytes = await committedBytes(workspace.repository.git, commit, path);
  const file =
    bytes && bytes.length <= workspace.maxFileBytes
      ? splitLines(blobId(bytes), editorText(bytes) ?? "")
      : NO_LINES;
  known.set(key, file);
  return file;
}

export async function addedByCommit(workspace: Workspace, commit: string, path: string): Promise<Addition> {
  const [before, after] = await Promise.all([
    committedLines(workspace, `${commit}^`, path),
    committedLines(workspace, commit, path),
  ]);
  return addition(path, before, after);
}

/** The added lines that are least likely to be there by chance, longest first. */
export function tellingLines({ file, added }: Addition, most: number): { index: number; text: string }[] {
  const lines = added
    .map((index) => ({ index, text: file.lines[index] ?? "" }))
    .filter(({ text }) => text !== "");
  return lines.sort((a, b) => b.text.length - a.text.length).slice(0, most);
}

function addition(path: string, before: Lines, file: Lines): Addition {
  const map = lineMap(file, before);
  return { path, file, added: [...map.keys()].filter((index) => map[index] === -1) };
}

function committedFiles(): LRUCache<string, Lines> {
  return new LRUCache({ maxSize: 200_000, sizeCalculation: ({ lines }) => lines.length + 10 });
}
