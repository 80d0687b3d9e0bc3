import { join } from "node:path";
import type { GitHead } from "../protocol/records.ts";
import { type Git, gitIn } from "./git.ts";
import { HeadReader } from "./head.ts";
import { type RepositoryRules, RulesReader } from "./ignore-rules.ts";
import { findLayout, type Layout, layoutAt } from "./layout.ts";
import { stampOf } from "./metadata.ts";

/** The user's git, as seen from a folder. A repository may appear or go away at any time. */
export interface Repository {
  /** Runs in the folder. */
  git: Git;
  /** This and `head` are undefined while the folder is in no repository. */
  layout(): Layout | undefined;
  head(): GitHead | undefined;
  /** Differs after anything that git does to HEAD, and when a merge stops short or is given up. */
  stamp(): string | undefined;
  /** The ignore rules of the folder ("") or of a repository nested in it; one object until they change. */
  rulesFor(path: string): Promise<RepositoryRules | undefined>;
}

/** Reads nothing yet. `folder` is a real path. */
export function openRepository(folder: string, env: NodeJS.ProcessEnv): Repository {
  const git = gitIn(folder, env);
  const heads = new HeadReader(git);
  const readers = new Map<string, RulesReader>();
  return {
    git,
    layout: () => findLayout(folder),
    head() {
      const layout = findLayout(folder);
      return layout && heads.read(layout);
    },
    stamp() {
      const layout = findLayout(folder);
      if (!layout) return undefined;
      const { commit, branch } = heads.read(layout);
      const files = ["logs/HEAD", "MERGE_HEAD"].map((file) => stampOf(join(layout.gitDirectory, file)));
      return [commit, branch, ...files].join(" ");
    },
    async rulesFor(path) {
      const directory = join(folder, path);
      const layout = path === "" ? findLayout(folder) : layoutAt(directory);
      if (!layout) {
        readers.delete(path);
        return undefined;
      }
      const reader = readers.get(path) ?? new RulesReader(gitIn(directory, env), env);
      readers.set(path, reader);
      return reader.read(layout);
    },
  };
}
