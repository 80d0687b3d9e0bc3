import { existsSync } from "node:fs";
import { join } from "node:path";
import type { GitHead } from "../protocol/records.ts";
import type { Git } from "./git.ts";
import type { Layout } from "./layout.ts";
import { readText, stampOf } from "./metadata.ts";

/** Reads HEAD from git's own files. Only the binary reftable format needs a process, once for each change. */
export class HeadReader {
  #packed?: { key: string; commit: string | null };
  #asked?: { key: string; head: GitHead };

  constructor(private readonly git: Git) {}

  read(layout: Layout): GitHead {
    let ref: string | undefined;
    let value = readText(join(layout.gitDirectory, "HEAD"));
    for (let depth = 0; depth < MAX_SYMBOLIC_DEPTH && value?.startsWith("ref:"); depth++) {
      ref = value.slice("ref:".length).trim();
      if (ref === REFTABLE_MARKER) return this.#askGit(layout);
      value = readText(join(layout.commonDirectory, ref));
    }
    const commit = value?.match(/^[0-9a-f]{40,64}/)?.[0] ?? (ref ? this.#packedCommit(layout, ref) : null);
    return { commit, branch: branchOf(ref) };
  }

  /** `packed-refs` can run to megabytes, so the answer is kept until that file changes. */
  #packedCommit({ commonDirectory }: Layout, ref: string): string | null {
    const file = join(commonDirectory, "packed-refs");
    const key = `${ref} ${stampOf(file)}`;
    if (this.#packed?.key !== key) {
      const lines = readText(file) ?? "";
      const end = lines.indexOf(` ${ref}\n`);
      this.#packed = { key, commit: end < 0 ? null : lines.slice(lines.lastIndexOf("\n", end) + 1, end) };
    }
    return this.#packed.commit;
  }

  #askGit({ gitDirectory, commonDirectory }: Layout): GitHead {
    const key = [gitDirectory, commonDirectory]
      .map((directory) => readText(join(directory, "reftable", "tables.list")))
      .join();
    if (this.#asked?.key !== key) {
      const commit = this.git.askSync(["rev-parse", "--quiet", "--verify", "HEAD"]) ?? null;
      const branch = branchOf(this.git.askSync(["symbolic-ref", "--quiet", "HEAD"]));
      this.#asked = { key, head: { commit, branch } };
    }
    return this.#asked.head;
  }
}

const MAX_SYMBOLIC_DEPTH = 5;

/** What the file `HEAD` names in a repository that keeps its refs in a reftable. */
const REFTABLE_MARKER = "refs/heads/.invalid";

export function branchOf(ref: string | undefined): string | null {
  return ref?.replace(/^refs\/heads\//, "") ?? null;
}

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
