import type { FileNote, Notes } from "../../agent/tool-environment.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import { notesAt, notesOf } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { lookAtFolder, notesInFolder } from "../notes/folder.ts";
import { forAgents } from "../notes/for-agents.ts";
import { openNotesIn } from "../notes/list.ts";
import { locate } from "../notes/locate.ts";
import { findNote, firstRevision, labelOf, summaryOf } from "../notes/revise.ts";
import type { OpenTurn } from "./begin-turn.ts";

const FEW = 20;

export function notesFor(workspace: Workspace, { running, site }: Pick<OpenTurn, "running" | "site">): Notes {
  return {
    async inFile(path) {
      if (notesOf(workspace).revisions.isEmpty) return [];
      // Earlier calls of the same batch may have changed files, and reading makes no capture.
      const files =
        running.sandbox === "workspace"
          ? await lookAtFolder({ workspace })
          : { capture: site.tip(), tree: (await site.sandbox.snapshot()).tree };
      return forAgents(workspace, openNotesIn(await notesInFolder(workspace, files), path));
    },
    async add(note) {
      const { author } = running;
      const place = await locate(workspace, (await site.settle()).tree, note);
      const revision = firstRevision(author, note, place);
      const label = labelOf(summaryOf("add", place));
      const capture = await site.capture({ kind: "note", author, label, notes: [revision] });
      const [added] = forAgents(workspace, [await findNote(workspace, capture, revision.note)]);
      if (!added) throw new Failure("not_found", `${note.path} went away while the note was added.`);
      return added;
    },
  };
}

/** All of a thread's open notes, when they are few enough to be told up front. */
export async function fewNotes(workspace: Workspace, thread: Thread): Promise<FileNote[]> {
  const notes = await notesAt(workspace, workspace.history.capture(thread.tip));
  const open = [...notes.values()].filter(
    ({ revision, anchor }) => revision.state === "open" && !anchor.lost,
  );
  return open.length <= FEW ? forAgents(workspace, open) : [];
}
