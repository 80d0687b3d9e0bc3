import { existsSync } from "node:fs";
import { join } from "node:path";
import { branchOf } from "./head.ts";
import type { Layout } from "./layout.ts";
import { readText } from "./metadata.ts";

/** What git is in the middle of, as the name of its command. */
export function commandInProgress({ gitDirectory }: Layout): string | undefined {
  return Object.entries(markers).find(([marker]) => existsSync(join(gitDirectory, marker)))?.[1];
}

/** The commit that a merge which stopped short is bringing in. */
export function commitBeingMerged({ gitDirectory }: Layout): string | undefined {
  return readText(join(gitDirectory, "MERGE_HEAD"))?.match(/^[0-9a-f]+/)?.[0];
}

/** HEAD is detached during a rebase, and this is the branch that it will return to. */
export function branchBeingRebased({ gitDirectory }: Layout): string | null {
  const names = ["rebase-merge", "rebase-apply"].map((state) =>
    readText(join(gitDirectory, state, "head-name")),
  );
  return branchOf(names.find((name) => name?.startsWith("refs/"))?.trim());
}

const markers = {
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  "rebase-merge": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};
