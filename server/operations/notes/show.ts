import { homeOf } from "../../history/lineage.ts";
import type { NoteDetails } from "../../protocol/notes.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture } from "../../workspace/describe.ts";
import { notesAt } from "../../workspace/notes.ts";
import { describeNote } from "./describe.ts";

export async function showNote(
  { workspace }: Context,
  { note: prefix }: Parsed<"showNote">,
): Promise<NoteDetails> {
  const { history } = workspace;
  const { revisions } = workspace.notes;
  const id = revisions.find(prefix);
  const threads: NoteDetails["threads"] = [];
  for (const thread of history.threads()) {
    if (history.isFolded(thread)) continue;
    const tip = history.capture(thread.tip);
    const note = (await notesAt(workspace, tip)).get(id);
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
