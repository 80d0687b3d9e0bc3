import type { Sandbox, SandboxAdapter } from "./adapter.ts";
import { runCommand } from "./command.ts";

/** Runs a thread in the open folder. Goto has put its files there, so there is nothing to restore or release. */
export function workspaceAdapter(folder: Pick<Sandbox, "root" | "snapshot" | "leftOut">): SandboxAdapter {
  const sandbox: Sandbox = {
    kind: "workspace",
    root: folder.root,
    confined: false,
    readRoot: () => folder.root,
    run: (command) => runCommand(command, { directory: folder.root }),
    snapshot: () => folder.snapshot(),
    leftOut: (path) => folder.leftOut(path),
    release: () => Promise.resolve(),
  };
  return { open: () => Promise.resolve(sandbox) };
}
