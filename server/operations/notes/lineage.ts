import { diffTrees, fileAt } from "../../files/trees.ts";
import type { Lineage } from "../../notes/lineage.ts";
import type { Step } from "../../notes/step.ts";
import type { Change, Version } from "../../notes/sources.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

export function lineageOf({ history, objects }: Workspace): Lineage {
  const blobAt = (tree: ObjectId, path: string): ObjectId | undefined => fileAt(objects, tree, path)?.id;
  const changesBetween = (from: ObjectId, to: ObjectId): Change[] =>
    diffTrees(objects, from, to)
      .map(({ path, before, after }) => ({ path, before: before?.id, after: after?.id }))
      .filter(({ before, after }) => before !== after);
  return {
    capture: (id) => history.capture(id),
    parentOf: (capture) => history.capture(capture.notesFrom) ?? history.captureBefore(capture),
    blobAt,
    step: (from, to) => ({
      from,
      changesSince: (tree) => changesBetween(tree, to),
      blobAt: (path) => blobAt(to, path),
    }),
  };
}

/** The same step, ending with one file replaced by contents that no tree holds. */
export function withVersion(lineage: Lineage, step: Step, { path, blob }: Version): Step {
  return {
    from: step.from,
    blobAt: (other) => (other === path ? blob : step.blobAt(other)),
    changesSince(tree) {
      const others = step.changesSince(tree).filter((change) => change.path !== path);
      const before = lineage.blobAt(tree, path);
      return before === blob ? others : [...others, { path, before, after: blob }];
    },
  };
}
