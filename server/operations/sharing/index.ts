import type { Owner, sharingOperations } from "../../protocol/operations/sharing.ts";
import type { Context, Handlers } from "../../workspace/context.ts";
import { fetchThreads } from "./fetch.ts";
import { previewShare, share, unshare } from "./share.ts";

/** Threads to and from git remotes. */
export const sharingHandlers: Handlers<typeof sharingOperations> = {
  share,
  previewShare,
  unshare,
  fetch: fetchThreads,
  owners,
};

async function owners({ workspace }: Context): Promise<Owner[]> {
  const byName = new Map<string, Owner>();
  for (const { info } of await workspace.elsewhere.all()) {
    const owner = byName.get(info.owner) ?? {
      name: info.owner,
      threads: 0,
      updated: 0,
      fetched: info.fetched ?? false,
    };
    byName.set(info.owner, {
      ...owner,
      threads: owner.threads + 1,
      updated: Math.max(owner.updated, info.updated),
    });
  }
  return [...byName.values()].sort(
    (a, b) => Number(a.fetched) - Number(b.fetched) || a.name.localeCompare(b.name),
  );
}
