import type { FileNote } from "../../agent/tool-environment.ts";
import { homeOf } from "../../history/lineage.ts";
import type { Note } from "../../notes/anchor.ts";
import { rangeOf, spotOf } from "../../notes/place.ts";
import { type NoteDetails, type NoteInfo, spotTitle } from "../../protocol/notes.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture } from "../../workspace/describe.ts";
import { notesAt } from "../../workspace/notes.ts";
import { isAtTipOf } from "../../workspace/position.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { notesInFolder, scanFolder } from "./folder.ts";

export function describeNote(workspace: Workspace, { revision, anchor }: Note): NoteInfo {
  const { history } = workspace;
  const [first] = workspace.notes.revisions.of(revision.note);
  const { place, lost } = anchor;
  return {
    id: revision.note,
    revision: revision.revision,
    text: revision.text,
    kind: revision.kind,
    state: revision.state,
    status: lost ? "orphaned" : "anchored",
    ...spotOf(place),
    ...(lost
      ? { line: null, endLine: undefined, column: undefined, candidates: lost.candidates.map(spotOf) }
      : { range: rangeOf(place) }),
    found: anchor.found,
    review: anchor.review && !lost,
    extracted: anchor.extracted,
    author: first?.revision.author ?? revision.author,
    time: first?.capture.time ?? 0,
    origin: first?.revision.origin ?? (first ? homeOf(history, first.capture) : history.current).name,
    editor:
      first?.revision.revision === revision.revision && first.revision.text === revision.text
        ? undefined
        : revision.author,
  };
}

/** By file and then by line. Notes on one symbol stay in the order in which they were written. */
export function describeNotes(workspace: Workspace, notes: Note[]): NoteInfo[] {
  return notes
    .map((note) => describeNote(workspace, note))
    .sort((a, b) => (a.path === b.path ? (a.line ?? 0) - (b.line ?? 0) : a.path < b.path ? -1 : 1));
}

/** Orphans are left out, since their code is not there. */
export function notesForAgent(workspace: Workspace, notes: Note[]): FileNote[] {
  return describeNotes(
    workspace,
    notes.filter(({ anchor }) => !anchor.lost),
  ).map((note) => {
    const { path, revision, text, kind, editor, origin, range } = note;
    // Words from a remote must not pass for the user's.
    const author = editor?.owner ? editor : note.author;
    const symbol = range && { name: spotTitle(note), startLine: range.start, endLine: range.end };
    return { path, revision, text, kind, author, origin, symbol };
  });
}

export async function showNote(context: Context, { note: prefix }: Parsed<"showNote">): Promise<NoteDetails> {
  const { workspace } = context;
  const { history } = workspace;
  const { revisions } = workspace.notes;
  const id = revisions.find(prefix);
  const threads: NoteDetails["threads"] = [];
  for (const thread of history.threads()) {
    if (history.isFolded(thread)) continue;
    const tip = history.capture(thread.tip);
    const view = isAtTipOf(workspace, thread)
      ? notesInFolder(workspace, await scanFolder(context))
      : notesAt(workspace, tip);
    const note = (await view).get(id);
    if (!tip || !note) continue;
    const current = thread === history.current;
    threads.push({
      id: thread.id,
      name: thread.name,
      current,
      status: thread.status,
      tip: tip.id,
      note: describeNote(workspace, note),
    });
  }
  return {
    id,
    threads,
    revisions: revisions.of(id).map(({ capture, revision: { revision, text, kind, state, author } }) => ({
      revision,
      text,
      kind,
      state,
      author,
      capture: describeCapture(history, capture),
      thread: homeOf(history, capture).name,
    })),
  };
}
