import { tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { isUnderway } from "../../protocol/comparison.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Sandbox } from "../../sandbox/adapter.ts";
import { workspaceAdapter } from "../../sandbox/workspace-adapter.ts";
import { type Context, requireSandbox } from "../workspace/context.ts";
import { scanFolder } from "../workspace/scan.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { attemptsOf } from "./attempts.ts";
import { scratchOf } from "./scratch.ts";

/** Where a thread's next turn runs. A stub thread, and one of several ways, stay out of a folder that shows them. */
export function sandboxKind(workspace: Workspace, thread: Thread): Sandbox["kind"] {
  const attempt = attemptsOf(workspace).status(thread.id);
  const staysOut = thread.settings.stub !== undefined || (attempt !== undefined && isUnderway(attempt));
  return thread === workspace.history.current && !staysOut ? "workspace" : "scratch";
}

/** Gives work on a thread its files and its commands. Release the sandbox afterwards. */
export async function openSandbox(
  { workspace, client }: Context,
  thread: Thread,
  kind: Sandbox["kind"],
): Promise<Sandbox> {
  requireSandbox(client, kind);
  if (thread.settings.stub) await requireConfinement(workspace);
  const { root, queue, directory, history } = workspace;
  const adapter =
    kind === "scratch"
      ? scratchOf(workspace)
      : workspaceAdapter({
          root,
          snapshot: () => queue.run(() => scanFolder(workspace)),
          leftOut: (path) => queue.run(() => directory.leftOut(path)),
        });
  return adapter.open({ thread: thread.id, snapshot: tipOf(history, thread) });
}

/** A stub thread promises that nothing goes live, and only confinement can hold its commands to that. */
export async function requireConfinement(workspace: Workspace): Promise<void> {
  const { info } = await scratchOf(workspace).confinement();
  if (info.name !== "none") return;
  throw new Failure(
    "egress_policy_unsupported",
    `A stub thread's commands have to be kept off the network, and there is no confinement: ${info.reason}.`,
    info.hint,
  );
}
