import { fileAt } from "../../files/trees.ts";
import { findCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { CapturedFile } from "../../protocol/operations/captures.ts";
import { shortId } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { refuseLeftOut } from "./left-out.ts";

export async function file(
  { workspace: { history, objects } }: Context,
  { target, path }: Parsed<"file">,
): Promise<CapturedFile> {
  const capture = findCapture(history, target);
  const entry = fileAt(objects, capture.tree, path);
  if (!entry) {
    await refuseLeftOut(objects, capture, [path]);
    throw new Failure(
      "not_found",
      `Capture ${shortId(capture.id)} has no file "${path}".`,
      "Give a file's path from the top of the workspace.",
    );
  }
  return { base64: (await objects.readBlob(entry.id)).toString("base64"), type: entry.mode };
}
