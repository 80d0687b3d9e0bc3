import { pace } from "../../base/pace.ts";
import { byPath } from "../../files/paths.ts";
import { fileAt } from "../../files/trees.ts";
import type { History } from "../../history/history.ts";
import { tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { Note, NoteView } from "../../notes/anchor.ts";
import { constraintsOf, type NoteInfo } from "../../protocol/notes.ts";
import type { HunkInfo, Review } from "../../protocol/operations/review.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { FileVersion, ObjectId } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { type Hunk, idOf } from "../../review/hunks.ts";
import { readable, textOf } from "../../review/lines.ts";
import {
  afterOthersChange,
  type Pending,
  type PendingFile,
  readText,
  reviewablesOf,
  undo,
} from "../../review/pending-file.ts";
import type { ObjectStore } from "../../store/objects.ts";
import { isWindow } from "../../workspace/clients.ts";
import type { Context } from "../../workspace/context.ts";
import { notesAt } from "../../workspace/notes.ts";
import { pendingAt, pendingInFolder } from "../../workspace/review/pending.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { describeNotes } from "../notes/describe.ts";
import { notesInFolder, recentScan, scanFolder } from "../notes/folder.ts";

export async function review(context: Context, { paths, brief, unsaved }: Parsed<"review">): Promise<Review> {
  const { workspace, client } = context;
  const { history } = workspace;
  const { present } = history;
  // Most of the time nothing is pending, and that needs no scan.
  if (!present || (await pendingInFolder(workspace, present, present.tree)).size === 0)
    return { hunks: [], turns: {} };

  const folder = await (isWindow(client) ? recentScan(context) : scanFolder(context));
  const named = new Set(paths);
  const all = await pendingInFolder(workspace, folder.capture ?? present, folder.tree);
  const pending = paths ? new Map([...all].filter(([path]) => isCoveredBy(named, path))) : all;
  const notes = await notesInFolder(workspace, folder);
  const hunks = await describeHunks(workspace, pending, { tree: folder.tree, notes, brief, unsaved });
  return { hunks, turns: turnsOf(history, hunks) };
}

/** The constraint notes on the code that a turn changed, as long as its hunks are pending. */
export async function constraintsTouchedBy(
  workspace: Workspace,
  thread: Thread,
  turn: string,
): Promise<NoteInfo[]> {
  const tip = tipOf(workspace.history, thread);
  const notes = await notesAt(workspace, tip);
  if (![...notes.values()].some(isConstraint)) return [];
  const pending = await pendingAt(workspace, tip, thread);
  const hunks = await describeHunks(workspace, pending, { tree: tip.tree, notes, brief: true });
  return constraintsOf(hunks, turn);
}

interface Listing extends Pick<Parsed<"review">, "brief" | "unsaved"> {
  /** The files that the hunks lie in, and the notes there. */
  tree: ObjectId;
  notes: NoteView;
}

export async function describeHunks(
  workspace: Workspace,
  pending: Pending,
  { tree, notes, brief, unsaved }: Listing,
): Promise<HunkInfo[]> {
  const constraints = describeNotes(workspace, [...notes.values()].filter(isConstraint));
  const hunks: HunkInfo[][] = [];
  for (const [path, file] of pending) {
    await pace();
    const now = fileAt(workspace.objects, tree, path);
    const own = constraints.filter((note) => note.path === path);
    hunks.push(await describeFile(workspace.objects, { path, file, now }, own, { brief, unsaved }));
  }
  return hunks.flat().sort(byPath);
}

async function describeFile(
  objects: ObjectStore,
  { path, file, now }: { path: string; file: PendingFile; now: FileVersion | undefined },
  constraints: NoteInfo[],
  { brief, unsaved }: Pick<Listing, "brief" | "unsaved">,
): Promise<HunkInfo[]> {
  const typed = unsaved === undefined || file.whole ? undefined : textOf(Buffer.from(unsaved, "base64"));
  const shown = typed ? await afterOthersChange(objects, file, now, typed) : file;
  if (!shown) return [];
  const text = brief ? undefined : (typed ?? (await readText(objects, now)));
  const original =
    shown.whole && !brief ? await readText(objects, (await undo(objects, shown)).version) : undefined;
  const part = (lines: string[] = [], of = text): string => (of ? readable({ ...of, lines }) : "");

  return reviewablesOf(shown).map(({ lines: hunk, ...authors }) => {
    // Notes have their places in the saved file.
    const saved = hunk && (file.hunks.find((each) => hunk.ids.includes(idOf(each))) ?? hunk);
    const flagged = constraints.filter((note) => !saved || changesCodeOf(note, saved));
    return {
      id: idOf(authors),
      path,
      line: (hunk?.start ?? 0) + 1,
      removed: hunk ? part(hunk.removed) : part(original?.lines, original),
      added: part(hunk ? text?.lines.slice(hunk.start, hunk.start + hunk.count) : text?.lines),
      lines: {
        removed: (hunk?.removed ?? original?.lines)?.length ?? 0,
        added: hunk?.count ?? text?.lines.length ?? 0,
      },
      turns: authors.turns,
      status: !now ? "deleted" : shown.original ? "modified" : "added",
      whole: hunk ? undefined : true,
      uncertain: authors.uncertain,
      constraints: flagged.length > 0 ? flagged : undefined,
    };
  });
}

function isConstraint({ revision }: Note): boolean {
  return revision.kind === "constraint" && revision.state === "open";
}

function changesCodeOf({ status, symbol, range }: NoteInfo, { start, count, removed }: Hunk): boolean {
  if (status === "orphaned") return removed.some((line) => line.includes(symbol ?? ""));
  if (!range) return true;
  // A range counts from 1 and includes its end. A removal lies between two lines, and both have to be in it.
  return start < range.end && start + count >= range.start;
}

function turnsOf(history: History, hunks: HunkInfo[]): Review["turns"] {
  const wanted = new Set(hunks.flatMap(({ turns }) => turns));
  const turns: Review["turns"] = {};
  for (const { turn = "", kind, label = "", author } of wanted.size > 0 ? history.events() : []) {
    if (!wanted.has(turn)) continue;
    if (kind === "prompt") turns[turn] = { prompt: label, agent: author };
    else if (author.type === "agent") turns[turn] = { prompt: turns[turn]?.prompt ?? "", agent: author };
  }
  return turns;
}
