/** What a store remembers about sharing, and the remote that a caller means. */
import { resolve } from "node:path";
import type { Low } from "lowdb";
import { findRemote, type Remote } from "../../sharing/remote.ts";
import type { Context } from "../../workspace/context.ts";
import { requireLayout } from "../../workspace/git/versions.ts";
import type { Workspace } from "../../workspace/workspace.ts";

interface SharingState {
  /** The name of its ref on every remote. Empty until the first share. */
  store: string;
  /** For each thread there, by its id: how many purges there had been when it was last pushed. */
  remotes: Record<string, { title: string; threads: Record<string, number> }>;
  /** The tips of the fetched threads whose files the person has let in. */
  admitted: string[];
}

export function sharingState({ store }: Workspace): Promise<Low<SharingState>> {
  return store.state<SharingState>("sharing", { store: "", remotes: {}, admitted: [] });
}

/** With the caller's environment, which has their ssh agent and their credential helpers. */
export function remoteOf(
  { workspace, client }: Context,
  name: string | undefined,
  way: "fetch" | "push",
): Promise<Remote> {
  const top = resolve(workspace.root, requireLayout(workspace).prefix.replace(/[^/]+/g, ".."));
  return findRemote(
    top,
    "PATH" in client.access.env || "Path" in client.access.env ? client.access.env : process.env,
    name,
    way,
  );
}
