import type { Pace } from "../../base/pace.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** Visits every version of every captured file at least once, and skips the trees that captures share. */
export async function forEachCapturedFile(
  { history, objects }: Workspace,
  pace: Pace,
  visit: (path: string, id: ObjectId) => void,
): Promise<void> {
  const seen = new Set<string>();
  const walk = async (tree: ObjectId, folder: string): Promise<void> => {
    seen.add(tree + folder);
    await pace();
    for (const { name, mode, id } of (await unlessLost(() => objects.readTree(tree))) ?? []) {
      if (mode !== "tree") visit(folder + name, id);
      else if (!seen.has(`${id}${folder}${name}/`)) await walk(id, `${folder}${name}/`);
    }
  };
  for (const { tree } of history.captures) if (!seen.has(tree)) await walk(tree, "");
}
