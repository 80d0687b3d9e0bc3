import { hangsFrom } from "../../history/lineage.ts";
import type { ThreadCapture } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import type { ThreadSettings } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { type Context, requireSandbox } from "../../workspace/context.ts";
import { requireConfinement } from "../../workspace/sandboxes.ts";

/** Refuses a mode that a fork of `parent` cannot have. */
export function requireMode(
  parent: Thread,
  { mode, sandbox }: Pick<Parsed<"fork">, "mode" | "sandbox">,
): void {
  if (mode === "live" && parent.settings.stub) {
    const message = `"${parent.name}" is a stub thread, and its forks stay stubbed.`;
    throw new Failure("invalid_argument", message, "Leave out the mode, or fork the thread that it replays.");
  }
  if (mode === "stub" && sandbox === "workspace") {
    const message = "A stub fork runs confined, which it cannot do in the workspace.";
    throw new Failure("egress_policy_unsupported", message, "Leave out the sandbox, or choose scratch.");
  }
}

/**
 * Makes sure, before anything is logged, that a fork will be able to run on `files` in a scratch sandbox.
 * They are then ready in the pool. Returns the fork's settings.
 */
export async function prepareScratchFork(
  { workspace, client }: Context,
  source: ThreadCapture,
  files: Snapshot,
  mode: Parsed<"fork">["mode"],
): Promise<Pick<ThreadSettings, "sandbox" | "stub">> {
  requireSandbox(client, "scratch");
  const from = hangsFrom(workspace.history, source.capture).id;
  const recorded = mode === "stub" ? { from, to: source.thread.head ?? from } : undefined;
  const stub = source.thread.settings.stub ?? recorded;
  if (stub) await requireConfinement(workspace);
  await workspace.scratch.warm(files);
  return { sandbox: "scratch", stub };
}
