import { patchBetween } from "../../files/differences.ts";
import { follow } from "../../notes/follow.ts";
import { type Place, spotOf } from "../../notes/place.ts";
import { reversed, type Sources } from "../../notes/sources.ts";
import { trace, type TracedChange } from "../../notes/trace.ts";
import type { CodeHistory } from "../../protocol/notes.ts";
import type { Context } from "../../workspace/context.ts";
import { scanFolder, stepToEditor } from "./folder.ts";
import { type CodePosition, locate } from "./locate.ts";
import { provenanceOf } from "./why.ts";

/** The history of the symbol on a line. Without a line, or outside every symbol, it is the file's. */
export async function codeHistory(
  context: Context,
  position: CodePosition & { patch?: boolean },
): Promise<CodeHistory> {
  const { workspace } = context;
  const { sources, lineage } = workspace.notes;
  const folder = await scanFolder(context);
  const subject = await locate(workspace, folder.tree, position);
  const history: CodeHistory = { subject: spotOf(subject), changes: [] };
  const { capture } = folder;
  if (!capture) return history;

  const pending = stepToEditor(workspace, capture.tree, folder, position).changesSince(capture.tree);
  const { place } = (await follow(sources, reversed(pending), [subject])).get(subject) ?? { place: subject };
  if (!place) return history;
  for (const traced of (
    await trace(sources, lineage, { capture, place }, [...workspace.history.captures])
  ).reverse()) {
    const { change, before, after } = traced;
    history.changes.push({
      ...(await provenanceOf(workspace, traced.capture)),
      change,
      before: before ? spotOf(before) : null,
      after: after ? spotOf(after) : null,
      patch: position.patch ? await patchOf(sources, traced) : undefined,
    });
  }
  return history;
}

async function patchOf(sources: Sources, { before, after }: TracedChange): Promise<string> {
  const firstLine = { from: before?.symbol?.startLine ?? 1, to: after?.symbol?.startLine ?? 1 };
  return patchBetween(await linesOf(sources, before), await linesOf(sources, after), firstLine);
}

async function linesOf(sources: Sources, place: Place | undefined): Promise<string> {
  const text = await sources.text(place?.blob);
  if (!place?.symbol) return text;
  const { startLine, endLine } = place.symbol;
  return `${text
    .split("\n")
    .slice(startLine - 1, endLine)
    .join("\n")}\n`;
}
