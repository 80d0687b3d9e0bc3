import type { NoteInfo } from "../../protocol/notes.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { locate, requireSaved } from "./locate.ts";
import { firstRevision, revise } from "./revise.ts";

export function addNote(context: Context, params: Parsed<"addNote">): Promise<NoteInfo> {
  return revise(context, "add", async ({ tree, unsaved }) => {
    requireSaved(params, unsaved);
    const place = await locate(context.workspace, tree, params);
    return { revision: firstRevision(context.client.author, params, place), place };
  });
}
