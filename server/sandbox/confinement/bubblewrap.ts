import { existsSync } from "node:fs";
import { mkdir, rmdir, unlink } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import { statsOf } from "../../files/read-file.ts";
import { type Command, type Environment, runCommand } from "../command.ts";
import { removeTree } from "../../store/remove-tree.ts";
import type { Enclosed } from "./confinement.ts";
import { type Confinement, type Enclosure, faultOf } from "./confinement.ts";
import type { MachineView } from "./machine-mounts.ts";
import { agentView, cacheOverlays, machineView } from "./machine-mounts.ts";
import { repositoryMounts } from "./repository.ts";
import { unconfined } from "./unconfined.ts";

/** Without `--cap-drop`, a command run by root could simply undo the mounts. */
const isolation = [
  ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
  ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
].flat();

/** Where there is no overlay for the user's caches, tools get an empty one that they can write to. */
const ownCaches = { XDG_CACHE_HOME: "/tmp/.cache", npm_config_cache: "/tmp/.cache/npm" };

export async function findBubblewrap(env: Environment, directory: string): Promise<Confinement> {
  const onPath = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const candidates = env.FORKPOINT_BWRAP
    ? [env.FORKPOINT_BWRAP]
    : onPath.map((folder) => join(folder, "bwrap"));
  const program = candidates.find((path) => existsSync(path));
  if (program === undefined) {
    const where = env.FORKPOINT_BWRAP ? `at ${env.FORKPOINT_BWRAP}` : "on the PATH";
    return unconfined(`bubblewrap is not ${where}`, "Install bubblewrap, then run `forkpoint host stop`.");
  }
  const fault = await faultOf([program, ...isolation, "--"]);
  if (fault !== undefined) {
    const hint =
      "Allow unprivileged user namespaces for bubblewrap, then run `forkpoint host stop`. On Ubuntu 24.04, load AppArmor's `bwrap-userns-restrict` profile, from the apparmor-profiles package.";
    return unconfined(`bubblewrap does not work here (${fault})`, hint);
  }
  const dependencies = (await canOverlay(program, directory)) ? "overlay" : "read-only";
  const tool = { program, dependencies } as const;
  return {
    info: { name: "bubblewrap", dependencies },
    async run(command, enclosure) {
      const enclosed = await enclose(tool, command, enclosure, await machineView(command.env, enclosure));
      return runCommand({ ...command, env: enclosed.env }, enclosed).finally(enclosed.release);
    },
    enclose: async (agent, enclosure) =>
      enclose(tool, { env: agent.env, network: true }, enclosure, await agentView(agent, enclosure)),
  };
}

interface Bubblewrap {
  program: string;
  dependencies: "overlay" | "read-only";
}

async function canOverlay(program: string, trial: string): Promise<boolean> {
  try {
    const [lower, upper, work] = [join(trial, "lower"), join(trial, "upper"), join(trial, "work")];
    await Promise.all([lower, upper, work].map((path) => mkdir(path, { recursive: true })));
    const overlay = ["--overlay-src", lower, "--overlay", upper, work, lower, "--chdir", lower];
    return (await faultOf([program, ...isolation, ...overlay, "--"], ": > written")) === undefined;
  } finally {
    await removeTree(trial);
  }
}

async function enclose(
  tool: Bubblewrap,
  command: Pick<Command, "env" | "network" | "signal">,
  enclosure: Enclosure,
  machine: MachineView,
): Promise<Enclosed> {
  const { workspace, root, dependencies } = enclosure;
  const repository = await repositoryMounts(enclosure);
  const prefixWith = (caches: string[], lent: string[]): string[] =>
    [
      [tool.program, ...isolation, ...(command.network ? ["--share-net"] : [])],
      [...machine.shown, ...caches, ...machine.masks],
      ["--bind", root, workspace, ...repository, ...lent, "--chdir", workspace, "--"],
    ].flat();
  await dependencies.copy(dependencies.begun(), command.signal);
  const mountPoints = [".git", ...dependencies.borrowed().map(({ path }) => path)];
  const common = {
    directory: "/",
    seenAt: workspace,
    async release() {
      // Only what is empty goes, so this spares whatever is the fork's own.
      const left = mountPoints.filter((path) => dependencies.isVacant(path));
      await Promise.allSettled(
        left.map((path) => rmdir(join(root, path)).catch(() => unlink(join(root, path)))),
      );
    },
  };
  try {
    if (tool.dependencies === "overlay") {
      const prefix = prefixWith(cacheOverlays(command.env), await overlayDependencies(enclosure));
      // One folder can still refuse an overlay: its file system may not take one, or it has a mount inside.
      if ((await faultOf(prefix)) === undefined) return { ...common, prefix, env: machine.env };
    }
    if (command.network) await dependencies.copy(dependencies.borrowed(), command.signal);
    const prefix = prefixWith([], await readOnlyDependencies(enclosure));
    return { ...common, prefix, env: { ...machine.env, ...ownCaches } };
  } catch (error) {
    await common.release();
    throw error;
  }
}

/** Where test runners and bundlers write inside `node_modules`. */
const toolCaches = [".cache", ".tmp", ".vite", ".vite-temp"];

/** Shows the folder's dependencies under a layer of the fork's own, which takes every write. */
export async function overlayDependencies({
  workspace,
  layer,
  overlay,
  dependencies,
}: Enclosure): Promise<string[]> {
  const mounts: string[] = [];
  for (const { path, source } of dependencies.borrowed()) {
    const [upper, work] = [join(overlay, path), join(layer, "overlay-work", path)];
    await Promise.all([upper, work].map((folder) => mkdir(folder, { recursive: true })));
    mounts.push("--overlay-src", source, "--overlay", upper, work, join(workspace, path));
  }
  return mounts;
}

export async function readOnlyDependencies({ workspace, layer, dependencies }: Enclosure): Promise<string[]> {
  const mounts: string[] = [];
  for (const { path, source } of dependencies.borrowed()) {
    mounts.push("--ro-bind", source, join(workspace, path));
    for (const cache of toolCaches.filter((name) => statsOf(join(source, name))?.isDirectory())) {
      const own = join(layer, "tool-caches", path, cache);
      await mkdir(own, { recursive: true });
      mounts.push("--bind", own, join(workspace, path, cache));
    }
  }
  return mounts;
}
