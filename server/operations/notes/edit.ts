import { findCapture } from "../../history/lookup.ts";
import type { Note } from "../../notes/anchor.ts";
import { anchorOn, spotOf } from "../../notes/place.ts";
import { Failure } from "../../protocol/errors.ts";
import type { NoteInfo, Spot } from "../../protocol/notes.ts";
import { shortId } from "../../protocol/phrases.ts";
import type { NoteRevision } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { scanFolder } from "./folder.ts";
import { latestVersion, type NoteVersion } from "./list.ts";
import { locateTarget, requireSaved } from "./locate.ts";
import { findNote, firstRevision, nextRevision, revise, takenFrom } from "./revise.ts";

export function addNote(context: Context, params: Parsed<"addNote">): Promise<NoteInfo> {
  return revise(context, "add", async ({ tree, unsaved }) => {
    requireSaved(params, unsaved);
    const place = await locateTarget(context.workspace, tree, params);
    return { revision: firstRevision(context.client.author, params, place), place };
  });
}

export async function previewNote(context: Context, position: Parsed<"previewNote">): Promise<Spot> {
  return spotOf(await locateTarget(context.workspace, (await scanFolder(context)).tree, position));
}

export function editNote(context: Context, { note, text, kind }: Parsed<"editNote">): Promise<NoteInfo> {
  if (text === undefined && kind === undefined) {
    throw new Failure(
      "invalid_argument",
      "editNote was given nothing to change.",
      "Give a text, a kind or both.",
    );
  }
  return change(context, "edit", note, (known) => {
    const { revision } = requireNotRemoved(known);
    const changes = { text: text ?? revision.text, kind: kind ?? revision.kind };
    return changes.text === revision.text && changes.kind === revision.kind ? undefined : changes;
  });
}

export function confirmNote(context: Context, { note }: Parsed<"confirmNote">): Promise<NoteInfo> {
  return change(context, "confirm", note, (known) => {
    const { lost, review, extracted } = requireNotRemoved(known).anchor;
    if (!lost) return review || extracted ? {} : undefined;
    throw new Failure(
      "invalid_argument",
      "An orphaned note has no code to be confirmed against.",
      "Attach it first, with `forkpoint note attach`.",
    );
  });
}

export function resolveNote(context: Context, { note }: Parsed<"resolveNote">): Promise<NoteInfo> {
  return change(context, "resolve", note, (known) => toState("resolved", requireNotRemoved(known)));
}

export function reopenNote(context: Context, { note }: Parsed<"reopenNote">): Promise<NoteInfo> {
  return change(context, "reopen", note, (known) => toState("open", known));
}

export function removeNote(context: Context, { note }: Parsed<"removeNote">): Promise<NoteInfo> {
  return change(context, "remove", note, (known) => toState("removed", known));
}

export function attachNote(context: Context, { note, ...position }: Parsed<"attachNote">): Promise<NoteInfo> {
  const { workspace, client } = context;
  return revise(context, "attach", async ({ present, tree, unsaved }) => {
    requireSaved(position, unsaved);
    const { revision } = requireNotRemoved(await findNote(workspace, present, note));
    const place = await locateTarget(workspace, tree, position);
    return { revision: nextRevision(revision, client.author, { anchor: anchorOn(place) }), place };
  });
}

/** `changesTo` answers undefined when the note is already as asked. */
function change(
  context: Context,
  verb: string,
  id: string,
  changesTo: (note: Note) => Partial<NoteRevision> | undefined,
): Promise<NoteInfo> {
  return revise(context, verb, async ({ present }) => {
    const note = await findNote(context.workspace, present, id);
    const changes = changesTo(note);
    if (!changes) return { unchanged: note };
    return {
      revision: nextRevision(note.revision, context.client.author, changes),
      place: note.anchor.place,
    };
  });
}

function toState(state: NoteRevision["state"], { revision }: Note): Partial<NoteRevision> | undefined {
  return revision.state === state ? undefined : { state };
}

function requireNotRemoved(note: Note): Note {
  if (note.revision.state !== "removed") return note;
  const id = shortId(note.revision.note);
  throw new Failure(
    "not_found",
    `The note ${id} was removed.`,
    `Bring it back with \`forkpoint note reopen ${id}\`.`,
  );
}

export async function adoptNote(
  context: Context,
  { note: prefix, from }: Parsed<"adoptNote">,
): Promise<NoteInfo> {
  const { workspace } = context;
  const id = workspace.notes.revisions.find(prefix);
  const source = await (from === undefined ? latestVersion(workspace, id) : versionAt(workspace, id, from));
  if (!source) {
    throw new Failure(
      "not_found",
      `${from === undefined ? "No thread has" : `"${from}" does not have`} the note ${shortId(id)}.`,
      `See where it is with \`forkpoint note show ${shortId(id)}\`.`,
    );
  }
  return revise(context, "adopt", async ({ present }) => {
    const own = (await notesAt(workspace, present)).get(id);
    if (own?.revision.revision === source.note.revision.revision) return { unchanged: own };
    return { revision: takenFrom(source.capture, source.note), place: source.note.anchor.place };
  });
}

async function versionAt(workspace: Workspace, id: string, target: string): Promise<NoteVersion | undefined> {
  const capture = findCapture(workspace.history, target);
  const note = (await notesAt(workspace, capture)).get(id);
  return note && note.revision.state !== "removed" ? { note, capture } : undefined;
}
