import type { History } from "../../history/history.ts";
import { isAncestor, turnUpTo } from "../../history/lineage.ts";
import { findCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import { mention } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation } from "../../workspace/records.ts";
import { changeFiles, prepareRewrite } from "./move-folder.ts";
import { takeBack } from "./take-back.ts";

export function revert(context: Context, { turn }: Parsed<"revert">): Promise<Arrival> {
  const { workspace } = context;
  const { history } = workspace;
  return workspace.lock(async (folder) => {
    const last = history.captures.findLast((capture) => capture.turn === turn) ?? findCapture(history, turn);
    requireRevertible(history, last);
    const prepared = await prepareRewrite(context, folder);
    return changeFiles(prepared, {
      to: await takeBack(workspace, prepared.scan, workOf(history, last)),
      details: { kind: "revert", label: `Revert ${mention(last)}` },
      entry: (made) => newOperation("revert", `revert ${mention(last)}`, { capture: made.id }),
    });
  });
}

function requireRevertible(history: History, capture: CaptureRecord): void {
  if (!isAncestor(history, capture, history.present)) {
    throw new Failure(
      "invalid_argument",
      `${mention(capture)} is not in the past of where the folder is.`,
      "Go to its thread first.",
    );
  }
  if (capture.kind === "git") {
    throw new Failure(
      "invalid_argument",
      `${mention(capture)} holds what git changed.`,
      "Reverse that with git.",
    );
  }
  if (!history.captureBefore(capture)) {
    throw new Failure("invalid_argument", `${mention(capture)} is the first capture.`, "Pick a later one.");
  }
}

/** A turn's work leaves out what the person or git changed while it ran. */
function workOf(history: History, last: CaptureRecord): CaptureRecord[] {
  if (last.kind !== "turn") return [last];
  return turnUpTo(history, last)
    .filter((event) => event.type === "capture")
    .filter((capture) => capture === last || capture.kind === "step");
}
