import { createHash } from "node:crypto";
import { decodeText } from "../../base/text.ts";
import type { Scan } from "../../files/scanner.ts";
import { fileAt } from "../../files/trees.ts";
import type { AutoCapture } from "../../protocol/operations/captures.ts";
import type { Parsed } from "../../protocol/table.ts";
import { findAutoCaptures } from "../../workspace/auto-capture.ts";
import type { Context } from "../../workspace/context.ts";
import { person } from "../../workspace/records.ts";

export function recover({ workspace, signal }: Context, params: Parsed<"recover">): Promise<AutoCapture[]> {
  return findAutoCaptures(workspace, params, signal);
}

export async function filesSaved({ workspace }: Context, { typed }: Parsed<"filesSaved">): Promise<null> {
  workspace.autoCapturer.noteChange();
  if (!typed || !workspace.turns.inFolder().some(({ isWriting }) => isWriting)) return null;
  // The agent may have written the file since.
  const isAsSaved = async ({ tree }: Scan): Promise<boolean> => {
    const { objects, history } = workspace;
    const id = fileAt(objects, tree, typed.path)?.id;
    if (!id || tree === history.present?.tree) return false;
    return (
      createHash("sha256")
        .update(decodeText(await objects.readBlob(id)) ?? "")
        .digest("hex") === typed.hash
    );
  };
  await workspace.lock((folder) =>
    folder.capturePending({ author: person, only: new Set([typed.path]), when: isAsSaved }),
  );
  return null;
}
