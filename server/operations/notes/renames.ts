/** Work is recorded under the paths of its day, and git may have renamed its files since. */
import { type Lines, shareIn } from "../../notes/line-map.ts";
import { recentRenames, type Rename } from "../../repository/commits.ts";
import { commitUnder } from "../../workspace/git/heads.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const COMMITS_READ = 1000;
const MOST = 0.5;

/** What the file at a path was called before, latest first. */
export async function formerPaths(workspace: Workspace, path: string): Promise<string[]> {
  const paths = [path];
  for (const { from, to } of await renamesIn(workspace)) if (to === paths.at(-1)) paths.push(from);
  return paths.slice(1);
}

/** What the file at a path was called afterwards. */
export async function laterPaths(workspace: Workspace, path: string): Promise<string[]> {
  const paths = [path];
  for (const { from, to } of (await renamesIn(workspace)).toReversed())
    if (from === paths.at(-1)) paths.push(to);
  return paths.slice(1);
}

/** Where `read` finds most of a file: under its own path, unless it was renamed. Another file may have taken that path. */
export async function pathOf(
  workspace: Workspace,
  { path, file }: { path: string; file: Lines },
  read: (path: string) => Promise<Lines>,
): Promise<string> {
  let best = { path, share: shareIn(file, await read(path)) };
  for (const later of best.share < MOST ? await laterPaths(workspace, path) : []) {
    const share = shareIn(file, await read(later));
    if (share > best.share) best = { path: later, share };
  }
  return best.path;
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
