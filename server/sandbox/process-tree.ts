import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";

export interface GuardedProcess {
  child: ChildProcess;
  /** Ends the child and all that it started, and resolves when they are gone. */
  endTree: () => Promise<void>;
}

/**
 * Starts a process, which on POSIX must lead its own process group, beside a guard that ends its whole tree.
 * The guard acts when its standard input closes. The system closes it when the host dies, so `kill -9` is
 * handled by the very code that handles a cancel.
 */
export async function guardProcessTree(start: () => ChildProcess): Promise<GuardedProcess> {
  const guard = startGuard();
  await once(guard, "spawn");
  const guardEnded = once(guard, "exit");
  // A guard that was killed leaves a broken pipe, which must not bring the host down.
  guard.stdin?.on("error", () => undefined);
  const endTree = async (): Promise<void> => {
    guard.stdin?.end();
    await guardEnded;
  };
  try {
    const child = start();
    if (child.pid !== undefined) guard.stdin?.write(`${child.pid}\n`);
    child.once("exit", () => guard.stdin?.writable && guard.stdin.write("exited\n"));
    await once(child, "spawn");
    return { child, endTree };
  } catch (error) {
    await endTree();
    throw error;
  }
}

function startGuard(): ChildProcess {
  const stdio = ["pipe", "ignore", "ignore"] satisfies ("pipe" | "ignore")[];
  if (process.platform === "win32") {
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
    return spawn(process.execPath, ["-e", windowsGuard], { stdio, env, detached: true, windowsHide: true });
  }
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` };
  return spawn("/bin/sh", ["-c", posixGuard], { stdio, env, detached: true, cwd: "/" });
}

/** The tree is the process group and its descendants in other groups. It gets two seconds to clean up after itself. */
const posixGuard = String.raw`
read -r group || exit 0
read -r _
kill -0 "-$group" || exit 0

processes() {
  if [ -r /proc/self/stat ]; then cat /proc/[0-9]*/stat | sed 's/ (.*) / /'
  else ps -A -o pid= -o state= -o ppid= -o pgid=
  fi
}
living() {
  processes | awk -v group="$group" -v known=" $* " '
    $2 !~ /^Z/ { parent[$1] = $3; if ($4 == group || index(known, " " $1 " ")) tree[$1] }
    END {
      do { grew = 0; for (p in parent) if (!(p in tree) && (parent[p] in tree)) { tree[p]; grew = 1 } } while (grew)
      for (p in tree) printf "%s ", p
    }'
}

tree=$(living)
kill -TERM "-$group" $tree
for pause in 0 0.02 0.08 0.2 0.2 0.5 0.5 0.5; do
  sleep "$pause"
  tree=$(living $tree)
  [ -n "$tree" ] || break
done
kill -KILL "-$group" $tree
`;

/** Windows finds a tree through its root only, and soon gives the id of one that has exited to another process. */
const windowsGuard = String.raw`
const [root, exited] = require("node:fs").readFileSync(0, "utf8").split("\n");
const args = ["/pid", root, "/t", "/f"];
if (root && !exited) require("node:child_process").spawnSync("taskkill", args, { windowsHide: true });
`;
