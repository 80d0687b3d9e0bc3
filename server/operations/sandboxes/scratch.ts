import { dirname, join } from "node:path";
import { readManifest } from "../../files/manifest.ts";
import { findDependencies } from "../../sandbox/scratch/dependencies.ts";
import { ScratchAdapter } from "../../sandbox/scratch/scratch-adapter.ts";
import { forkpointHome, socketPath } from "../../store/location.ts";
import type { Workspace } from "../workspace/workspace.ts";

export function scratchOf(workspace: Workspace): ScratchAdapter {
  return workspace.state(createAdapter);
}

/** Clears what a crash left behind, and from then on the layer of each thread that is dropped. Call it at start-up. */
export function keepSandboxesSwept(workspace: Workspace): void {
  const { history } = workspace;
  const isWanted = (thread: string): boolean => history.thread(thread)?.status !== "abandoned";
  const sweep = (): void =>
    workspace.inBackground("Sweeping sandboxes", () => scratchOf(workspace).sweep(isWanted));
  sweep();
  workspace.onRecorded((records) => {
    if (records.some((record) => record.type === "status" && record.status === "abandoned")) sweep();
  });
}

/** For a purge, while no sandbox is in use: removes the pooled copies of the files, and `path` from every layer. */
export async function eraseFromSandboxes(workspace: Workspace, path: string): Promise<void> {
  const scratch = scratchOf(workspace);
  await scratch.settled();
  await scratch.pool.shrinkTo(0);
  await scratch.layers.erase(path);
}

function createAdapter(workspace: Workspace): ScratchAdapter {
  const { root, home, store, objects, maxFileBytes, repository } = workspace;
  const usualHome = forkpointHome({ ...process.env, FORKPOINT_HOME: undefined });
  return new ScratchAdapter({
    workspace: root,
    poolDirectory: store.cachePath("scratch"),
    layersDirectory: join(store.directory, "forks"),
    hidden: [home, usualHome, dirname(socketPath(store.directory))],
    hostEnv: process.env,
    files: { objects, maxFileBytes, rules: repository },
    dependencies: async () => findDependencies(root, await leftOutOfFolder(workspace)),
  });
}

/** An install makes no capture by itself, so the usual places are asked about as well. */
async function leftOutOfFolder({ history, objects, directory }: Workspace): Promise<string[]> {
  const manifests = [history.present?.manifest, history.journal.position?.arrivedWith];
  const paths = [...history.journal.protectedPaths];
  for (const id of manifests)
    paths.push(...(await readManifest(objects, id ?? null)).skipped.map(({ path }) => path));
  for (const path of ["node_modules/x", ".venv/x"]) if (await directory.leftOut(path)) paths.push(path);
  return paths;
}
