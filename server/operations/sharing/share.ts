import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { findThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import { limitExceeded, limits } from "../../protocol/limits.ts";
import type { Shared, SharePreview } from "../../protocol/operations/sharing.ts";
import { shareSummary } from "../../protocol/sharing-phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import { ownerName } from "../../sharing/format.ts";
import {
  putCommit,
  putThreadFolder,
  REFS,
  refOf,
  storeRefs,
  threadFolders,
  treeOfCommit,
  withThreadFolder,
} from "../../sharing/layout.ts";
import { exchange, type Remote } from "../../sharing/remote.ts";
import { ObjectStore } from "../../store/objects.ts";
import { ensureRepository } from "../../store/repository.ts";
import type { Context } from "../../workspace/context.ts";
import { isAtTipOf } from "../../workspace/position.ts";
import { newId } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { accountOf, type Outgoing, outgoing } from "./outgoing.ts";
import { remoteOf, sharingState } from "./state.ts";

const LISTED = 20;

export async function previewShare(context: Context, params: Parsed<"previewShare">): Promise<SharePreview> {
  const { workspace, signal } = context;
  const remote = await remoteOf(context, params.remote, "push");
  const thread = await threadToShare(context, params.thread);
  const head = thread.head ?? "";
  const account = await accountOf(workspace, await outgoing(workspace, thread), signal);
  return { thread: thread.name, head, remote: remote.title, owner: ownerOf(remote), ...account };
}

export async function share(context: Context, { yes, head, ...params }: Parsed<"share">): Promise<Shared> {
  if (!yes) {
    const summary = shareSummary(await previewShare(context, params), LISTED);
    throw new Failure(
      "confirmation_required",
      summary,
      "Nothing was sent. To go ahead, repeat it with --yes.",
    );
  }
  const remote = await remoteOf(context, params.remote, "push");
  const thread = await threadToShare(context, params.thread);
  const contents = await outgoing(context.workspace, thread);
  if (head !== undefined && head !== thread.head)
    throw new Failure(
      "conflict",
      `"${thread.name}" has changed since its preview, so nothing was sent.`,
      "Share it again.",
    );
  return publish(context, remote, thread, contents);
}

export async function unshare(context: Context, params: Parsed<"unshare">): Promise<Shared> {
  return publish(
    context,
    await remoteOf(context, params.remote, "push"),
    findThread(context.workspace.history, params.thread),
    undefined,
  );
}

/** The thread that the folder is on goes with the edits that were saved until now. */
async function threadToShare({ workspace, signal }: Context, name: string): Promise<Thread> {
  const thread = findThread(workspace.history, name);
  if (isAtTipOf(workspace, thread) && workspace.turns.inFolder().length === 0)
    await workspace.lock((folder) => folder.saveAndCapture(signal));
  return thread;
}

function ownerOf({ user }: Remote): string {
  return ownerName(user ?? userInfo().username);
}

/** Sets one thread in this store's ref on the remote, or takes it out. The remote, not this store, knows what it has. */
function publish(
  { workspace, signal }: Context,
  remote: Remote,
  thread: Thread,
  contents: Outgoing | undefined,
): Promise<Shared> {
  return workspace.elsewhere.fetched.queue.run(async () => {
    const state = await sharingState(workspace);
    if (!state.data.store) await state.update((data) => (data.store = newId()));
    const { store, remotes } = state.data;
    const objects = await outbox(workspace);
    const git = (...args: string[]): Promise<string> => exchange(remote, objects.repository, args, signal);
    const refs = storeRefs(await git("ls-remote", "--", remote.url, `${REFS}${store}/*`));
    const latest = refs.at(-1);
    if (latest && !treeOfCommit(objects, latest.commit))
      await git("fetch", "--progress", "--no-tags", "--no-auto-gc", "--", remote.url, latest.ref);
    const before = (latest && treeOfCommit(objects, latest.commit)) ?? null;

    for (const { bytes } of contents?.objects.held.values() ?? []) objects.putBlob(bytes);
    const folder = contents ? putThreadFolder(objects, contents.shared, contents.named) : null;
    const about = { owner: ownerOf(remote), folder: workspace.repository.layout()?.prefix ?? "" };
    const earlier = (before && threadFolders(objects, before).get(thread.id)) ?? null;
    const changed = folder !== earlier;
    const top = await withThreadFolder(objects, before, about, thread.id, folder);
    const threads = [...threadFolders(objects, top).keys()];
    if (threads.length > limits.sharedThreads)
      throw limitExceeded(
        "The number of shared threads",
        limits.sharedThreads,
        "Withdraw some with `forkpoint unshare`.",
      );

    // Earlier commits hold what is withdrawn, or was purged since.
    const purges = workspace.history.purges.length;
    const pushed = remotes[remote.key]?.threads ?? {};
    const parent = contents && (earlier === null || purges === (pushed[thread.id] ?? 0)) ? latest : undefined;
    const ref = !changed
      ? latest?.ref
      : threads.length === 0
        ? undefined
        : (parent?.ref ?? refOf(store, (latest?.generation ?? 0) + 1, about.owner));
    if (changed && ref)
      await git("push", "--progress", "--", remote.url, `${putCommit(objects, top, parent?.commit)}:${ref}`);
    const stale = refs.filter((each) => each.ref !== ref).map((each) => `:${each.ref}`);
    if (stale.length > 0) await git("push", "--progress", "--", remote.url, ...stale);
    const counts = threads.map(
      (id) => [id, changed && id === thread.id ? purges : (pushed[id] ?? 0)] as const,
    );
    await state.update(
      (data) => (data.remotes[remote.key] = { title: remote.title, threads: Object.fromEntries(counts) }),
    );
    return { thread: thread.name, remote: remote.title, changed };
  });
}

/** A repository for the commits that are pushed. It borrows all files from the store. */
async function outbox({ store }: Workspace): Promise<ObjectStore> {
  const repository = store.cachePath("outbox.git");
  await ensureRepository(repository);
  writeFileSync(join(repository, "objects", "info", "alternates"), "../../../objects.git/objects\n");
  return new ObjectStore(repository);
}
