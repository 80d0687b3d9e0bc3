/** What awaits review in one file: hunks of lines, or the whole file where it has none to tell apart. */

import type { LineRange } from "../protocol/records.ts";
import type { FileVersion } from "../protocol/snapshot.ts";
import type { ObjectStore } from "../store/objects.ts";
import {
  type Authorship,
  afterAgentsEdit,
  afterOthersEdit,
  type Hunk,
  together,
  undoHunks,
} from "./hunks.ts";
import { bytesOf, type FileText, textOf } from "./lines.ts";

export interface PendingFile {
  /** The version that the hunks lie in. It is the present one, unless `whole` is set. */
  base: FileVersion | undefined;
  hunks: Hunk[];
  /** Set once an agent has deleted the file, or changed it other than by lines. All of it is then one hunk. */
  whole?: Authorship;
  /** What the file was before. Missing if an agent added it. */
  original?: { mode: FileVersion["mode"]; permissions?: number };
}

/** By path. */
export type Pending = ReadonlyMap<string, PendingFile>;

type Blobs = Pick<ObjectStore, "readBlob" | "putBlob">;

/** One of a file's hunks as people see it. Without `lines` it is the whole file. */
export interface Reviewable extends Authorship {
  lines?: Hunk;
}

export function reviewablesOf({ whole, hunks }: PendingFile): Reviewable[] {
  return whole ? [together([...hunks, whole])] : hunks.map((hunk) => ({ ...together([hunk]), lines: hunk }));
}

export async function readText(
  blobs: Blobs,
  version: FileVersion | undefined,
): Promise<FileText | undefined> {
  return version && version.mode !== "symlink" ? textOf(await blobs.readBlob(version.id)) : undefined;
}

/** These give undefined where nothing is left to review. */
export async function afterAgentsChange(
  blobs: Blobs,
  file: PendingFile,
  after: FileVersion | undefined,
  author: Authorship,
): Promise<PendingFile | undefined> {
  const { base, original } = file;
  const whole = together([...(file.whole ? [file.whole] : []), author]);
  const to = await readText(blobs, after);
  const from = base ? await readText(blobs, base) : to && { ...to, lines: [] };
  if (!from || from.encoding !== to?.encoding) {
    const undone = (await undo(blobs, file)).version;
    return undone?.id === after?.id && undone?.mode === after?.mode ? undefined : { ...file, whole };
  }
  const hunks = afterAgentsEdit(file.hunks, from.lines, to.lines, whole);
  if (hunks.length > 0) return { base: after, hunks, original };
  return after?.mode === original?.mode ? undefined : { base: after, hunks, whole, original };
}

/** A person or git changed the file. `to` is its text now. */
export async function afterOthersChange(
  blobs: Blobs,
  file: PendingFile,
  after: FileVersion | undefined,
  to?: FileText,
): Promise<PendingFile | undefined> {
  if (file.whole || !after) return undefined;
  const from = await readText(blobs, file.base);
  to ??= await readText(blobs, after);
  if (!from || from.encoding !== to?.encoding) return undefined;
  const original =
    file.original && after.mode !== file.base?.mode ? { ...file.original, mode: after.mode } : file.original;
  return withHunks({ ...file, base: after, original }, afterOthersEdit(file.hunks, from.lines, to.lines));
}

export function withHunks(file: PendingFile, hunks: Hunk[]): PendingFile | undefined {
  return hunks.length > 0 ? { ...file, hunks } : undefined;
}

export function keep(file: PendingFile, ranges: LineRange[] | undefined): PendingFile | undefined {
  return (
    ranges &&
    withHunks(
      // Keeping any of it keeps its mode too.
      { ...file, original: file.original && file.base && { ...file.original, mode: file.base.mode } },
      file.hunks.filter((hunk) => !liesIn(ranges, hunk)),
    )
  );
}

/** The file without the hunks in some ranges, or without all, and what is pending in it then. */
export async function undo(
  blobs: Blobs,
  file: PendingFile,
  ranges?: LineRange[],
): Promise<{ version: FileVersion | undefined; rest?: PendingFile }> {
  const { base, original } = file;
  if (!base) return { version: undefined };
  const text = await readText(blobs, base);
  if (!text) return { version: base };
  const { lines, hunks } = undoHunks(text.lines, file.hunks, (hunk) => !ranges || liesIn(ranges, hunk));
  if (!original && lines.length === 0) return { version: undefined };
  const mode = hunks.length === 0 && original ? original.mode : base.mode;
  const version = { id: blobs.putBlob(bytesOf({ ...text, lines })), mode };
  return { version, rest: withHunks({ ...file, base: version }, hunks) };
}

function liesIn(ranges: LineRange[], hunk: Hunk): boolean {
  return ranges.some(
    ([start, count]) =>
      start <= hunk.start && hunk.start + hunk.count <= start + count && (hunk.count === 0) === (count === 0),
  );
}
