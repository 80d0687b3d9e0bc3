/** What a store remembers about sharing, and the remote that a caller means. */
import type { Low } from "lowdb";
import { findRemote, type Remote } from "../../sharing/remote.ts";
import type { Context } from "../../workspace/context.ts";
import { requireLayout } from "../../workspace/git/versions.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { resolve } from "node:path";

interface SharingState {
  /** The name of its ref on every remote. Empty until the first share. */
  store: string;
  /** `purges` is how many there had been at the last push. */
  remotes: Record<string, { title: string; threads: string[]; purges: number }>;
  /** The tips of the fetched threads whose files the person has let in. */
  admitted: string[];
}

export function sharingState({ store }: Workspace): Promise<Low<SharingState>> {
  return store.state<SharingState>("sharing", { store: "", remotes: {}, admitted: [] });
}

/** With the caller's environment, which has their ssh agent and their credential helpers. */
export function remoteOf({ workspace, client }: Context, name: string | undefined): Promise<Remote> {
  const top = resolve(workspace.root, requireLayout(workspace).prefix.replace(/[^/]+/g, ".."));
  return findRemote(
    top,
    "PATH" in client.access.env || "Path" in client.access.env ? client.access.env : process.env,
    name,
  );
}
