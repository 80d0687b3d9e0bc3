import * as vscode from "vscode";
import type { Params } from "../../server/protocol/table.ts";
import { capturedUri } from "../diffs/captured-files.ts";
import type { Folder } from "../folders/folder.ts";
import { untilReloaded } from "../tabs.ts";
import { move } from "./move.ts";

/** Reverts, and opens the merge editor if the person chose conflict markers where later edits were in the way. */
export async function revertWithMerge(folder: Folder, params: Params<"revert">): Promise<void> {
  const arrival = await move(folder, "revert", params);
  const path = arrival?.conflicts?.[0];
  if (!arrival || path === undefined) return;
  const turn = await folder.call("show", { target: params.turn });
  const { before: now } = await folder.call("show", { target: arrival.capture });
  const side = (capture: string | null, title: string): object => ({
    uri: capturedUri(folder, capture ?? undefined, path),
    title,
  });
  const output = folder.uriOf(path);
  // A file that is open has to show the markers first, or saving the merge would clash with them.
  const open = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === output.toString());
  if (open) await untilReloaded(open, () => open.getText().includes("<<<<<<<"));
  const sides = {
    base: capturedUri(folder, turn.capture.id, path),
    input1: side(turn.before, "Reverted"),
    input2: side(now, "Now"),
    output,
  };
  // No stable API opens the merge editor. Without this command, the markers are resolved in the file itself.
  await vscode.commands
    .executeCommand("_open.mergeEditor", sides)
    .then(undefined, () => vscode.commands.executeCommand("vscode.open", output));
}
