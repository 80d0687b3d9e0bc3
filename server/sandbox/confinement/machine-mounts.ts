import { mkdir, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { statsOf } from "../../files/read-file.ts";
import { isWithin } from "../../protocol/containment.ts";
import type { Environment } from "../command.ts";
import { outermost, realPath, userHome } from "../paths.ts";
import { removeTree } from "../../store/remove-tree.ts";
import type { AgentNeeds, Enclosure } from "./confinement.ts";
import { credentialPaths, withoutCredentials } from "./credentials.ts";

/** How the machine outside the workspace looks to a confined command, as arguments for bubblewrap. */
export interface MachineView {
  /** Private temporary and runtime folders, with what a build needs from the real ones. */
  shown: string[];
  /** Covers for the stores, the credentials and the sockets. They go over everything else. */
  masks: string[];
  env: Environment;
}

const SETTINGS_SHOWN_AT = "/tmp/.forkpoint-settings";
const userCaches = [".cache", ".npm", ".cargo", ".gradle", ".m2"];

export async function machineView(
  env: Environment,
  enclosure: Enclosure,
  agent?: AgentNeeds,
): Promise<MachineView> {
  const { workspace, layer, hidden } = enclosure;
  const emptied = outermost([
    "/tmp",
    "/var/tmp",
    "/run",
    "/var/run",
    tmpdir(),
    env.TMPDIR,
    env.XDG_RUNTIME_DIR,
  ]);
  const isEmptied = (path: string): boolean => emptied.some((folder) => isWithin(folder, path));
  const wanted = [...neededPaths(env), ...(agent?.programs ?? [])].filter(
    (path) => !isWithin(workspace, path) && !emptied.some((folder) => isWithin(path, folder)),
  );
  const needed = outermost(wanted).filter((path) => isEmptied(path) && !emptied.includes(path));
  const isVisible = (path: string): boolean =>
    !isEmptied(path) || needed.some((shown) => isWithin(shown, path));
  // A link stays a link: mounting its target under a second name would bypass the masks.
  const hiddenLinks = wanted.filter((path) => !isVisible(path));
  const links = hiddenLinks.filter(
    (path) => !hiddenLinks.some((other) => other !== path && isWithin(other, path)),
  );
  const secret = outermost([...hidden, ...credentialPaths(env), ...(await boundSockets())]).filter(isVisible);

  const [temporary, settings, blank] = [join(layer, "tmp"), join(layer, "settings"), join(layer, "blank")];
  await Promise.all([temporary, settings].map((folder) => mkdir(folder, { recursive: true })));
  await writeFile(blank, "");
  await clearMountPoints(temporary, [workspace, SETTINGS_SHOWN_AT, ...needed, ...links]);
  return {
    shown: [
      ...emptied.map((folder) => ["--tmpfs", folder]),
      // Commands share their temporary files. An agent is one process, and Codex's own sandbox fails on such a mount.
      agent ? [] : ["--bind", temporary, "/tmp"],
      ["--ro-bind", settings, SETTINGS_SHOWN_AT],
      ...needed.map((path) => ["--ro-bind-try", path, path]),
      ...links.map((path) => ["--symlink", realPath(path) ?? path, path]),
    ].flat(),
    masks: secret.flatMap((path) =>
      statsOf(path)?.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", blank, path],
    ),
    env: { ...(await withoutCredentials(env, settings, SETTINGS_SHOWN_AT)), TMPDIR: "/tmp" },
  };
}

/** Like a command's view, with the agent's own folders put back together over the masks. */
export async function agentView(agent: AgentNeeds, enclosure: Enclosure): Promise<MachineView> {
  const { shown, masks } = await machineView(agent.env, enclosure, agent);
  for (const path of agent.folders) await mkdir(path, { recursive: true });
  for (const path of agent.state) if (path.endsWith(sep)) await mkdir(path, { recursive: true });
  const covered = [...outermost([...enclosure.hidden, ...credentialPaths(agent.env)]), ...agent.folders];
  const masked = agent.programs.filter((path) =>
    covered.some((each) => each !== path && isWithin(each, path)),
  );
  // A link, as into a repository of dotfiles, cannot be mounted on. Inside an emptied folder it is gone.
  const target = (path: string): string =>
    agent.folders.some((folder) => folder !== path && isWithin(folder, path))
      ? path
      : (realPath(path) ?? path);
  return {
    // An agent may start a sandbox of its own, which root can do only with this.
    shown: [...shown, ...(process.getuid?.() === 0 ? ["--cap-add", "CAP_SETFCAP"] : [])],
    masks: [
      ...masks,
      ...agent.folders.flatMap((path) => ["--tmpfs", target(path)]),
      ...[...masked, ...agent.settings].flatMap((path) => ["--ro-bind-try", path, target(path)]),
      ...agent.state.flatMap((path) => ["--bind-try", path, target(path)]),
    ],
    env: { ...agent.env, TMPDIR: "/tmp" },
  };
}

/** Lets package managers and compilers use the user's caches. What they write there is thrown away. */
export function cacheOverlays(env: Environment): string[] {
  const caches = outermost([env.XDG_CACHE_HOME, ...userCaches.map((name) => join(userHome(env), name))]);
  return caches.flatMap((cache) => ["--overlay-src", cache, "--tmp-overlay", cache]);
}

/** Version managers and Nix keep programs under /run, and name look-up is often set up there. */
function neededPaths(env: Environment): string[] {
  const programs = (env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && realPath(folder));
  const installations = programs
    .filter((folder) => basename(folder) === "bin")
    .map((folder) => dirname(folder));
  const paths = [userHome(env), ...installations, ...programs, "/etc/resolv.conf"].map((path) =>
    resolve(path),
  );
  return [...new Set(paths)].filter((path) => realPath(path));
}

/** A read-only mount does not stop a connection to a socket, and a daemon behind one acts outside any confinement. */
async function boundSockets(): Promise<string[]> {
  const table = await readFile("/proc/net/unix", "utf8").catch(() => "");
  const paths = new Set(table.match(/(?<=^(?:\S+ +){7})\/.*/gm));
  return [...paths].filter((path) => statsOf(path)?.isSocket());
}

/** An earlier command may have left a link where bubblewrap is about to make a folder. */
async function clearMountPoints(temporary: string, targets: string[]): Promise<void> {
  const names = new Set(targets.flatMap((target) => /^\/tmp\/([^/]+)/.exec(target)?.[1] ?? []));
  for (const name of names) await removeTree(join(temporary, name));
}
