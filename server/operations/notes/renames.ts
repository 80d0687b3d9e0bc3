/** Work is recorded under the paths of its day, and git may have renamed its files since. */
import type { Lines } from "../../notes/line-map.ts";
import { recentRenames, type Rename } from "../../repository/commits.ts";
import { commitUnder } from "../../workspace/git/heads.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const COMMITS_READ = 1000;

/** What the file at a path was called before, latest first. */
export async function formerPaths(workspace: Workspace, path: string): Promise<string[]> {
  const paths = [path];
  for (const { from, to } of await renamesIn(workspace)) if (to === paths.at(-1)) paths.push(from);
  return paths.slice(1);
}

/** The first of a file's paths, from this one on, under which `read` finds it. */
export async function laterPath(
  workspace: Workspace,
  path: string,
  read: (path: string) => Promise<Lines>,
): Promise<string> {
  if ((await read(path)).id) return path;
  let later = path;
  for (const { from, to } of (await renamesIn(workspace)).toReversed()) {
    if (from !== later) continue;
    later = to;
    if ((await read(later)).id) return later;
  }
  return path;
}

/** Those that led to the folder's commit, latest first. */
function renamesIn(workspace: Workspace): Promise<Rename[]> {
  const { history, repository } = workspace;
  const commit = history.present && commitUnder(history.present);
  if (!commit) return Promise.resolve([]);
  const last = workspace.cached(lastRead);
  if (last.commit !== commit) {
    last.commit = commit;
    last.renames = recentRenames(repository.git, commit, COMMITS_READ);
  }
  return last.renames;
}

function lastRead(): { commit?: string; renames: Promise<Rename[]> } {
  return { renames: Promise.resolve([]) };
}
