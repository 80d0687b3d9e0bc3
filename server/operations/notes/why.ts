import { blame, lineAfter } from "../../notes/blame.ts";
import { reversed } from "../../notes/sources.ts";
import type { LineOrigin } from "../../protocol/notes.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { scanFolder, stepToEditor } from "./folder.ts";
import { locateFile } from "./locate.ts";
import { provenanceOf } from "./provenance.ts";

const MAX_SHOWN = 1000;

export async function why(context: Context, position: Parsed<"why">): Promise<LineOrigin> {
  const { workspace } = context;
  const { sources, lineage } = workspace.notes;
  const { line } = position;
  const folder = await scanFolder(context);
  const file = await locateFile(workspace, folder.tree, position);
  const text = (await sources.text(file.blob)).split("\n")[line - 1]?.slice(0, MAX_SHOWN) ?? "";
  const { capture } = folder;
  if (!capture) return { text, written: null };

  const pending = stepToEditor(workspace, capture.tree, folder, position).changesSince(capture.tree);
  const captured = await lineAfter(sources, reversed(pending), { ...file, line });
  if (!captured) return { text, written: null };
  const { capture: writer, at } = await blame(sources, lineage, { capture, at: captured });
  return { text, written: { ...(await provenanceOf(workspace, writer)), path: at.path, line: at.line } };
}
