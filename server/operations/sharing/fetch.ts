/** Getting what others shared. One store's fault never keeps another's threads away. */
import { pace } from "../../base/pace.ts";
import { messageOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Fetched } from "../../protocol/operations/sharing.ts";
import { byteSize, oneLine } from "../../protocol/phrases.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { headerSchema, ownerName, SHARE_FORMAT } from "../../sharing/format.ts";
import { Inspector } from "../../sharing/inspect.ts";
import { HEADER, REFS, type StoreRef, storeRefs, threadFolders, treeOfCommit } from "../../sharing/layout.ts";
import { exchange, type Remote } from "../../sharing/remote.ts";
import { runGit } from "../../store/git.ts";
import { findEntry } from "../../store/objects.ts";
import type { Context } from "../../workspace/context.ts";
import type { StoreIndex } from "../../workspace/elsewhere/fetched.ts";
import { foreignId } from "../../workspace/elsewhere/line.ts";
import { digestOf } from "./digest.ts";
import { remoteOf, sharingState } from "./state.ts";

const REFS_AT_ONCE = 100;
/** How git speaks of bad objects, at either end. A broken line sounds otherwise. */
const DAMAGE =
  /fsck error|corrupt|bad (tree )?object|unable to read|did not send all necessary|did not receive expected object|missing (blob|tree)/i;

export async function fetchThreads(context: Context, params: Parsed<"fetch">): Promise<Fetched> {
  const { workspace, signal } = context;
  const { elsewhere } = workspace;
  const { fetched } = elsewhere;
  const remote = await remoteOf(context, params.remote, "fetch");
  const own = (await sharingState(workspace)).data.store;
  return fetched.queue.run(async () => {
    await fetched.prepare();
    const listing = await exchange(
      remote,
      fetched.repository,
      ["ls-remote", "--", remote.url, `${REFS}*`],
      signal,
    );
    const latest = new Map<string, StoreRef>(
      storeRefs(listing).flatMap((ref) =>
        ref.store === own ? [] : [[`${remote.key}-${ref.store}`, ref] as const],
      ),
    );
    const known = new Map([...(await fetched.indexes())].filter(([key]) => key.startsWith(remote.key)));
    const isCurrent = (key: string, { commit }: StoreRef): boolean =>
      known.get(key)?.commit === commit && known.get(key)?.refused.length === 0;
    const news = [...latest].filter(([key, ref]) => !isCurrent(key, ref));
    const damaged = await download(
      context,
      remote,
      news.map(([, ref]) => ref),
    );

    // Nothing that a person sees changes until all has arrived.
    const indexes = new Map<string, StoreIndex | undefined>(
      [...known.keys()].flatMap((key) => (latest.has(key) ? [] : [[key, undefined]])),
    );
    const inspector = new Inspector(fetched.objects);
    for (const [key, ref] of news) {
      const earlier = known.get(key)?.threads ?? [];
      const refusal = {
        owner: earlier[0]?.info.owner ?? ref.name,
        reason: "Their history is damaged on the remote.",
      };
      indexes.set(
        key,
        damaged.has(ref)
          ? { commit: ref.commit, threads: earlier, refused: [refusal] }
          : await indexOf(context, inspector, ref, earlier),
      );
    }
    const [arrived, refused] = [
      new Set<string>(),
      [...indexes.values()].flatMap((index) => index?.refused ?? []),
    ];
    let withdrawn = 0;
    for (const [key, index] of indexes) {
      const before = new Map(known.get(key)?.threads.map(({ info, version }) => [info.id, version]));
      for (const { info, version } of index?.threads ?? []) {
        if (before.get(info.id) !== version) arrived.add(info.id);
        before.delete(info.id);
      }
      if (!index?.refused.length) withdrawn += before.size;
      await fetched.set(key, index);
      if (!index)
        await runGit(fetched.repository, [
          "update-ref",
          "-d",
          localRef(remote, key.slice(remote.key.length + 1)),
        ]);
    }
    if (indexes.size > 0) workspace.clients.announce("changed", {});
    const threads =
      arrived.size > 0 ? (await elsewhere.all()).filter(({ info }) => arrived.has(info.id)) : [];
    return {
      remote: remote.title,
      threads: threads.map((thread) => ({ id: thread.info.id, name: elsewhere.nameOf(thread) })),
      withdrawn,
      refused,
    };
  });
}

function localRef({ key }: Remote, store: string): string {
  return `refs/remotes/${key}/${store}`;
}

/** Gives the refs that git refuses to take. It takes all or none, so those are found by halving. */
async function download(context: Context, remote: Remote, refs: StoreRef[]): Promise<Set<StoreRef>> {
  if (refs.length === 0) return new Set();
  if (refs.length <= REFS_AT_ONCE) {
    const args = [
      "fetch",
      "--progress",
      "--no-tags",
      "--",
      remote.url,
      ...refs.map(({ ref, store }) => `+${ref}:${localRef(remote, store)}`),
    ];
    try {
      await exchange(remote, context.workspace.elsewhere.fetched.repository, args, context.signal);
      return new Set();
    } catch (error) {
      if (!DAMAGE.test(messageOf(error))) throw error;
      if (refs.length === 1) return new Set(refs);
    }
  }
  const half = Math.ceil(refs.length / 2);
  return new Set([
    ...(await download(context, remote, refs.slice(0, half))),
    ...(await download(context, remote, refs.slice(half))),
  ]);
}

/** Only threads that are new or changed are read. */
async function indexOf(
  context: Context,
  inspector: Inspector,
  { store, commit, name }: StoreRef,
  earlier: StoreIndex["threads"],
): Promise<StoreIndex> {
  const { workspace, signal } = context;
  const { objects } = workspace.elsewhere.fetched;
  const index: StoreIndex = { commit, threads: [], refused: [] };
  let owner = name;
  const refuse = (reason: string): StoreIndex => {
    signal.throwIfAborted();
    index.refused.push({ owner, reason });
    return index;
  };
  let folders: Map<string, ObjectId>;
  try {
    const top = treeOfCommit(objects, commit) ?? "";
    const header = headerSchema.parse(
      JSON.parse((await objects.readBlob(findEntry(objects.readTree(top), HEADER)?.id ?? "")).toString()),
    );
    owner = ownerName(header.owner);
    if (header.format > SHARE_FORMAT)
      return refuse("Their history was shared by a newer Forkpoint. Update yours to read it.");
    if (header.folder !== workspace.repository.layout()?.prefix)
      return refuse(
        `Their history is of ${header.folder ? `the folder ${oneLine(header.folder)}` : "the repository's top"}. Fetch it there.`,
      );
    folders = threadFolders(objects, top);
  } catch {
    return refuse("Their history is damaged on the remote.");
  }
  if (folders.size > limits.sharedThreads)
    return refuse(`They share more than ${limits.sharedThreads.toLocaleString("en")} threads.`);

  const kept = new Map(
    earlier
      .filter(({ info }) => info.owner === owner)
      .map((thread) => [`${thread.info.id} ${thread.version}`, thread]),
  );
  const threads = Array.from(folders, ([thread, folder]) => ({ id: foreignId(store, thread), folder }));
  const cap = Math.max(workspace.maxFileBytes, limits.sharedRecordBytes);
  const isOversized = async (trees: ObjectId[]): Promise<boolean> => {
    const args = [
      "rev-list",
      "--objects",
      "--quiet",
      `--filter=blob:limit=${cap + 1}`,
      "--filter-print-omitted",
      "--stdin",
    ];
    return (
      trees.length > 0 &&
      (await runGit(objects.repository, args, signal, { input: `${trees.join("\n")}\n` })).includes("~")
    );
  };
  const hasOversized = await isOversized(
    threads.filter(({ id, folder }) => !kept.has(`${id} ${folder}`)).map(({ folder }) => folder),
  );
  for (const { id, folder } of threads) {
    const same = kept.get(`${id} ${folder}`);
    try {
      if (!same) await pace();
      if (!same && hasOversized && (await isOversized([folder])))
        throw new Error(`it holds a file or a message of more than ${byteSize(cap)}`);
      index.threads.push(
        same ?? {
          version: folder,
          ...(await digestOf(workspace, await inspector.inspect(folder), { id, owner, fetched: true })),
        },
      );
    } catch (error) {
      refuse(`One of their threads cannot be used: ${oneLine(messageOf(error), 200).replace(/\.$/, "")}.`);
    }
  }
  return index;
}
