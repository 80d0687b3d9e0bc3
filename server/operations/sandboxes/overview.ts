import type { SandboxOverview } from "../../protocol/operations/sandboxes.ts";
import type { Context } from "../../workspace/context.ts";

export async function sandboxes({ workspace }: Context): Promise<SandboxOverview> {
  const { scratch } = workspace;
  const { info } = await scratch.confinement();
  await scratch.settled();
  const leftOut: SandboxOverview["leftOut"] = [];
  for (const { id, name } of workspace.history.threads()) {
    const paths = await scratch.layers.listed(id);
    if (paths.length > 0) leftOut.push({ thread: name, directory: scratch.layers.keptDirectory(id), paths });
  }
  return { confinement: info, pool: scratch.pool.counts(), leftOut };
}
