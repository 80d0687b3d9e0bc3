import { dirname, join } from "node:path";
import { readManifest } from "../files/manifest.ts";
import { tipOf } from "../history/lookup.ts";
import type { Thread } from "../history/thread.ts";
import { isUnderway } from "../protocol/comparison.ts";
import { Failure } from "../protocol/errors.ts";
import { keysOf } from "../protocol/keys.ts";
import type { PurgeRecord } from "../protocol/records.ts";
import type { SkippedPath } from "../protocol/snapshot.ts";
import { type Sandbox, workspaceAdapter } from "../sandbox/adapter.ts";
import type { Command } from "../sandbox/command.ts";
import { ScratchAdapter } from "../sandbox/scratch/scratch-adapter.ts";
import { forkpointHome, socketPath } from "../store/location.ts";
import { type Context, requireSandbox } from "./context.ts";
import type { Workspace } from "./workspace.ts";

/** Clears what a crash left behind, and from then on the layer of each thread that is dropped. Call it at start-up. */
export function keepSandboxesSwept(workspace: Workspace): void {
  const { history } = workspace;
  const isWanted = (thread: string): boolean => history.thread(thread)?.status !== "abandoned";
  const sweep = (): void =>
    workspace.inBackground("Sweeping sandboxes", () => workspace.scratch.sweep(isWanted));
  sweep();
  workspace.onRecorded((records) => {
    if (records.some((record) => record.type === "status" && record.status === "abandoned")) sweep();
  });
}

/** While no sandbox is in use: removes the pooled copies of the files, and what was purged from every layer. */
export async function eraseFromSandboxes(
  { scratch, secrets, maxFileBytes }: Workspace,
  purges: PurgeRecord[],
): Promise<void> {
  await scratch.settled();
  await scratch.pool.shrinkTo(0);
  for (const { path } of purges) if (path !== undefined) await scratch.layers.erase(path);
  if (purges.some(({ fingerprints }) => fingerprints))
    await scratch.layers.changeFiles((bytes) => secrets.withoutPurgedText(bytes), maxFileBytes);
}

export function openScratch(workspace: Workspace): ScratchAdapter {
  const { root, home, store, objects, maxFileBytes, repository, secrets } = workspace;
  const usualHome = forkpointHome({ ...process.env, FORKPOINT_HOME: undefined });
  return new ScratchAdapter({
    workspace: root,
    poolDirectory: store.cachePath("scratch"),
    layersDirectory: join(store.directory, "forks"),
    hidden: [home, usualHome, dirname(socketPath(store.directory))],
    hostEnv: process.env,
    files: { objects, maxFileBytes, rules: repository, purgedText: secrets, source: root },
    leftOut: () => leftOutOfFolder(workspace),
    layout: () => repository.layout(),
    secrets,
  });
}

/** An install makes no capture by itself, so the usual places are asked about as well. */
async function leftOutOfFolder({ history, objects, files }: Workspace): Promise<SkippedPath[]> {
  const all: SkippedPath[] = [];
  for (const id of [history.present?.manifest, history.journal.position?.arrivedWith])
    all.push(...(await readManifest(objects, id ?? null)).skipped);
  const reasons = new Map([...all, ...(files.lastSkipped() ?? [])].map(({ path, reason }) => [path, reason]));
  for (const path of history.journal.protectedPaths) reasons.set(path, "protected");
  for (const path of ["node_modules", ".venv"])
    if (await files.leftOut(`${path}/x`)) reasons.set(path, "ignored");
  return Array.from(reasons, ([path, reason]) => ({ path, reason })).filter(({ reason }) =>
    ["ignored", "protected", "too_large", "journal"].includes(reason),
  );
}

/** Where a thread's next turn runs. A stub thread, or a way that is still being tried, runs in scratch even if it is current. */
export function sandboxKind(workspace: Workspace, thread: Thread): Sandbox["kind"] {
  const attempt = workspace.attempts.status(thread.id);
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
  if (kind === "scratch") await workspace.checks.giveWayOn(thread);
  if (thread.settings.stub) await requireConfinement(workspace);
  const { root, history, files } = workspace;
  if (kind === "scratch")
    return workspace.scratch.open({
      thread: thread.id,
      snapshot: tipOf(history, thread),
      lend: client.access.lend,
    });
  return workspaceAdapter({
    root,
    snapshot: () => workspace.lock((folder) => folder.scan()),
    // The first capture holds the lock for long, and nothing is protected before it.
    leftOut: (path) =>
      history.present ? workspace.lock((folder) => folder.leftOut(path)) : files.leftOut(path),
  }).open();
}

/** A stub thread promises that nothing goes live, and only confinement can hold its commands to that. */
export async function requireConfinement(workspace: Workspace): Promise<void> {
  const { info } = await workspace.scratch.confinement();
  if (info.name !== "none") return;
  throw new Failure(
    "egress_policy_unsupported",
    `A stub thread's commands have to be kept off the network, and there is no confinement: ${info.reason}.`,
    info.hint,
  );
}

/** What a command gets of its caller: the environment, but not the keys, and an output that shows no secret. */
export function commandAccess({ workspace, client }: Context): Pick<Command, "env" | "secrets" | "hide"> {
  const { env, endpoints } = client.access;
  return { env, secrets: keysOf({ endpoints }), hide: workspace.secrets.hide };
}
