/** What the file tools share. This file has the checks before a write, and the write itself. */
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { skipReasons } from "../../../protocol/snapshot.ts";
import { describeNotes, unreadNotes } from "../../notices.ts";
import type { FileNote } from "../../tool-environment.ts";
import { requireApproval, type ToolContext, ToolError } from "../tool.ts";
import type { ResolvedPath } from "./paths.ts";
import { knownVersion, versionOf } from "./seen.ts";

/** A file with unsaved text is left alone, and a change that no capture could take back needs consent. */
export async function requireChangeable(
  context: ToolContext,
  { path, leftOut }: ResolvedPath,
  verb: string,
): Promise<void> {
  if (context.sandbox.hasUnsavedText(path)) {
    const advice = "Ask the user to save it or to discard that text.";
    throw new ToolError("refused", `Refused: ${path} has text in the editor that cannot be saved. ${advice}`);
  }
  if (!leftOut) return;
  const title = `${verb} this file? Captures leave it out (${skipReasons[leftOut]}), so this cannot be undone.`;
  await requireApproval(context, { title, subject: path });
}

/** The model must not replace or delete work that it has not seen. */
export async function refuseIfChangedSinceRead(
  context: ToolContext,
  { path }: ResolvedPath,
  present: Buffer,
): Promise<void> {
  const known = await knownVersion(context, path);
  if (known === undefined || known === versionOf(present)) return;
  const advice = "Read it again, then make your change on top of what it holds now.";
  throw new ToolError("refused", `Refused: ${path} has changed since you last read it. ${advice}`);
}

/** The refusal of a change that would alter bytes which could not be read as text. */
export function notUtf8({ path }: ResolvedPath): ToolError {
  const problem = `Refused: ${path} is not valid UTF-8, so this change cannot be written back byte for byte.`;
  const advice =
    "Unless it is UTF-16, edit_file can change it with ASCII alone in `old` and `new`, not directly after a \ufffd. Or ask the user to save the file as UTF-8.";
  return new ToolError("refused", `${problem} ${advice}`);
}

/** Holds a change back once, so that the model reads the notes on that code before it changes it. */
export async function holdForNotes(
  context: ToolContext,
  { path }: ResolvedPath,
  touches: (note: FileNote) => boolean = () => true,
): Promise<void> {
  // Results of this same batch have not reached the model yet.
  const seen = context.messages.slice(
    0,
    context.messages.findLastIndex(({ kind }) => kind === "answer"),
  );
  const unread = unreadNotes((await context.notes.inFile(path)).filter(touches), seen);
  if (unread.length === 0) return;
  const advice = "Nothing was changed yet. If your change respects them, make the same call again.";
  throw new ToolError(
    "refused",
    `This code has notes that you have not read. ${advice}\n${describeNotes(unread)}`,
    {
      notes: unread.map(({ revision }) => revision),
    },
  );
}

/** Has a capture hold the bytes that are about to go. */
export async function preserve(context: ToolContext, place: ResolvedPath, present: Buffer): Promise<void> {
  const version = versionOf(present);
  const batch = context.messages.slice(context.messages.findLastIndex(({ kind }) => kind === "answer"));
  const ownWork = batch.some(
    ({ kind, body }) =>
      kind === "tool" &&
      /^(write|edit)_file$/.test(body.call.name) &&
      body.files?.some((use) => use.path === place.path && use.version === version),
  );
  if (!place.leftOut) await context.sandbox.preserve(place.path, present, ownWork);
}

/**
 * Replaces a file by rename, so that it is never seen half written, and only if it still holds `expected`.
 * It is synchronous to leave no gap between that check and the rename. Returns a remark for the model, or "".
 */
export function replaceFile(
  { sandbox }: ToolContext,
  place: ResolvedPath,
  expected: Buffer | undefined,
  bytes: Buffer,
): string {
  const stats = fs.statSync(place.absolute, { throwIfNoEntry: false });
  if (stats) fs.accessSync(place.absolute, fs.constants.W_OK);
  else fs.mkdirSync(dirname(place.absolute), { recursive: true });
  const temporary = join(sandbox.root, sandbox.temporaryFor(place.path));
  fs.rmSync(temporary, { force: true });
  try {
    fs.writeFileSync(temporary, bytes, { flag: "wx", flush: true, mode: stats ? 0o600 : 0o666 });
    if (stats) fs.chmodSync(temporary, stats.mode);
    refuseIfChangedMeanwhile(place, expected);
    fs.renameSync(temporary, place.absolute);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
  return stats && stats.nlink > 1 ? " It was hard-linked, and its other names keep the old text." : "";
}

/** The last check before a file is touched. */
export function refuseIfChangedMeanwhile(
  { path, absolute }: ResolvedPath,
  expected: Buffer | undefined,
): void {
  const exists = fs.existsSync(absolute);
  if (expected ? exists && fs.readFileSync(absolute).equals(expected) : !exists) return;
  throw new ToolError("refused", `Refused: ${path} changed while this call ran. Read it again.`);
}
