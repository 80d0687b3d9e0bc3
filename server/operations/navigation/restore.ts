import { takePaths } from "../../files/merge.ts";
import { entryAt } from "../../files/trees.ts";
import { isAncestor } from "../../history/lineage.ts";
import { findCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { mention } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation } from "../../workspace/records.ts";
import { refuseLeftOut } from "../captures/left-out.ts";
import { changeFiles, filesAt, prepareRewrite } from "./move-folder.ts";

export function restore(context: Context, { from, paths = [], git }: Parsed<"restore">): Promise<Arrival> {
  const { workspace } = context;
  const { history, objects } = workspace;
  return workspace.lock(async (folder) => {
    const source = findCapture(history, from);
    // An automatic capture is of the folder and of no thread, and its files are wanted just as they were saved.
    const isAutomatic = source.kind === "auto";
    const isElsewhere = !isAutomatic && !isAncestor(history, source, history.present);
    if (isElsewhere && paths.length === 0) {
      throw new Failure(
        "invalid_argument",
        `${mention(source)} is not in the past of where the folder is.`,
        "Threads are never merged. Name the files that you want from it, go to it, or export both to git.",
      );
    }
    await refuseLeftOut(objects, source, paths);
    const prepared = await prepareRewrite(context, folder);
    const unknown = paths.find(
      (path) => ![source, prepared.scan].some(({ tree }) => entryAt(objects, tree, path)),
    );
    if (unknown !== undefined) {
      throw new Failure(
        "not_found",
        `"${unknown}" is captured neither in ${mention(source)} nor now.`,
        "Give its path from the top of the workspace.",
      );
    }
    const {
      snapshot,
      git: head,
      conflicts,
    } = await filesAt(workspace, prepared, {
      thread: history.current,
      capture: source,
      git: git ?? (isAutomatic && paths.length > 0 ? "exact" : undefined),
    });
    const what = `${paths.length === 1 ? paths[0] : "files"} from ${mention(source)}`;
    const arrived = await changeFiles(prepared, {
      to: paths.length > 0 ? await takePaths(objects, prepared.scan, snapshot, paths) : snapshot,
      details: {
        ...(paths.length === 0 && head && { git: head }),
        kind: "restore",
        restoredFrom: isElsewhere ? source.id : undefined,
        label: `Restore ${what}`,
      },
      entry: (made) => newOperation("restore", `restore ${what}`, { capture: made.id }),
    });
    const named = new Set(paths);
    return {
      ...arrived,
      conflicts: conflicts?.filter((path) => named.size === 0 || isCoveredBy(named, path)),
    };
  });
}
