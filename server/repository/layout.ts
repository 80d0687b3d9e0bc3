import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathInside } from "../protocol/containment.ts";
import { readText } from "./metadata.ts";

/** Where the parts of a repository are. */
export interface Layout {
  /** The top of the working tree. */
  top: string;
  /** The folder's path from the top, with a final `/`; empty at the top. */
  prefix: string;
  /** Holds HEAD, its reflog and the index of this working tree. */
  gitDirectory: string;
  /** Holds what linked worktrees share: objects, branches and configuration. */
  commonDirectory: string;
}

/** The repository whose working tree holds the folder. It costs a few `stat` calls, so nothing is cached. */
export function findLayout(folder: string): Layout | undefined {
  for (let top = folder; ; top = dirname(top)) {
    const layout = layoutAt(top);
    if (layout) {
      const below = pathInside(top, folder);
      return { ...layout, prefix: below ? `${below}/` : "" };
    }
    if (dirname(top) === top) return undefined;
  }
}

/** The repository whose working tree starts at exactly this folder. */
export function layoutAt(top: string): Layout | undefined {
  const entry = join(top, ".git");
  if (!existsSync(entry)) return undefined;
  const pointer = readText(entry)?.match(/^gitdir: (.+?)\r?$/m)?.[1];
  const gitDirectory = pointer === undefined ? entry : resolve(top, pointer);
  if (!existsSync(join(gitDirectory, "HEAD"))) return undefined;
  const common = readText(join(gitDirectory, "commondir"))?.trimEnd() ?? ".";
  return { top, prefix: "", gitDirectory, commonDirectory: resolve(gitDirectory, common) };
}
