/** Questions about the user's commits. Paths are those in the folder where `git` runs, and relative to it. */
import { pace } from "../base/pace.ts";
import { newBranchFault } from "../protocol/branch-names.ts";
import { Failure } from "../protocol/errors.ts";
import { gitModes, type Mode } from "../store/objects.ts";
import type { Git } from "./git.ts";
import { flag } from "./settings.ts";

/** A file as the repository holds it, which line-ending rules and filters can make differ from the folder's bytes. */
export interface CommittedFile {
  id: string;
  mode: Exclude<Mode, "tree"> | "submodule";
}

export interface CommittedChange {
  path: string;
  before?: CommittedFile;
  after?: CommittedFile;
  /** Where a file that is gone from `path` went. That path has a change of its own. */
  renamedTo?: string;
}

/** Null stands for the time before the first commit. */
export async function changesBetween(
  git: Git,
  from: string | null,
  to: string | null,
): Promise<CommittedChange[]> {
  if (from === to) return [];
  const trees = [await treeish(git, from), await treeish(git, to)];
  const fields = await git.fields([
    "diff-tree",
    "-r",
    "-z",
    "-M",
    "--relative",
    "--ignore-submodules=none",
    ...trees,
  ]);
  const changes: CommittedChange[] = [];
  for (let at = 0; at < fields.length; ) {
    await pace();
    const [oldMode, newMode, oldId, newId, status] = (fields[at++] ?? "").slice(1).split(" ");
    const [path, before, after] = [fields[at++] ?? "", fileOf(oldMode, oldId), fileOf(newMode, newId)];
    const renamedTo = status?.startsWith("R") ? fields[at++] : undefined;
    if (renamedTo) changes.push({ path, before, renamedTo }, { path: renamedTo, after });
    else changes.push({ path, before, after });
  }
  return changes;
}

export interface Rename {
  from: string;
  to: string;
}

/** The renames in the last commits up to this one, latest first. None where the repository lacks what it takes to tell. */
export async function recentRenames(git: Git, commit: string, count: number): Promise<Rename[]> {
  const commits = await git.ask(["rev-list", "--no-merges", `--max-count=${count}`, commit, "--"]);
  const renames = ["-r", "-z", "-M", "--relative", "--diff-filter=R", "--name-status", "--no-commit-id"];
  const fields = await git
    .fields(["diff-tree", "--stdin", ...renames], { input: `${commits ?? ""}\n` })
    .catch(() => []);
  return Array.from({ length: fields.length / 3 }, (_, at) => ({
    from: fields[3 * at + 1] ?? "",
    to: fields[3 * at + 2] ?? "",
  }));
}

export async function filesDiffer(git: Git, from: string | null, to: string | null): Promise<boolean> {
  const trees = [await treeish(git, from), await treeish(git, to)];
  return (await git.text(["diff-tree", "-r", "--name-only", "--relative", ...trees])) !== "";
}

export async function committedFiles(git: Git, commit: string | null): Promise<Map<string, CommittedFile>> {
  const additions = await changesBetween(git, null, commit);
  return new Map(additions.flatMap(({ path, after }) => (after ? [[path, after]] : [])));
}

/** Some paths as a commit has them. Undefined stands for one that it lacks. */
export async function committedAt(
  git: Git,
  commit: string | null,
  paths: string[],
): Promise<Map<string, CommittedFile | undefined>> {
  const files = new Map<string, CommittedFile | undefined>(paths.map((path) => [path, undefined]));
  // Windows takes a command line of 32,000 characters.
  const named = paths.join().length < 16_000 ? paths : [];
  for (const entry of commit && paths.length > 0
    ? await git.fields(["ls-tree", "-r", "-z", commit, "--", ...named])
    : []) {
    const [, mode, id, path = ""] = /^(\d+) \w+ (\w+)\t([^]*)$/.exec(entry) ?? [];
    if (files.has(path)) files.set(path, fileOf(mode, id));
  }
  return files;
}

export async function treeish(git: Git, commit: string | null): Promise<string> {
  return commit ?? git.text(["hash-object", "-t", "tree", "--stdin"]);
}

/** The parent of each commit that leads to `commit` and whose change `head` lacks, in any form. */
export async function commitsMissingFrom(
  git: Git,
  head: string,
  commit: string,
): Promise<Map<string, string>> {
  const lines = await git.text([
    "rev-list",
    "--parents",
    "--cherry-pick",
    "--right-only",
    `${head}...${commit}`,
  ]);
  return new Map(
    Array.from(lines.matchAll(/^(\w+) (\w+)$/gm), ([, child = "", parent = ""]) => [child, parent]),
  );
}

/** The tracked paths that a sparse checkout keeps out of the folder. */
export async function sparsePaths(git: Git): Promise<Set<string>> {
  if (!(await flag(git, "core.sparseCheckout"))) return new Set();
  const entries = await git.fields(["ls-files", "-z", "-t"]);
  return new Set(entries.filter((entry) => entry.startsWith("S ")).map((entry) => entry.slice(2)));
}

/** The tracked paths whose files git is told to overlook: by a sparse checkout, `--skip-worktree` or `--assume-unchanged`. */
export async function overlookedPaths(git: Git): Promise<Set<string>> {
  const entries = await git.fields(["ls-files", "-z", "-v"]);
  return new Set(entries.filter((entry) => /^[Sa-z] /.test(entry)).map((entry) => entry.slice(2)));
}

/** The paths that a merge or a rebase has left in conflict. */
export async function unmergedPaths(git: Git): Promise<string[]> {
  const entries = await git.fields(["ls-files", "-z", "--unmerged"]);
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

function fileOf(octal: string | undefined, id = ""): CommittedFile | undefined {
  if (octal === "000000") return undefined;
  if (octal === "160000") return { id, mode: "submodule" };
  if (octal === gitModes.symlink) return { id, mode: "symlink" };
  return { id, mode: octal === gitModes.executable ? "executable" : "file" };
}

/** Fails unless a branch of this name can be made without changing what HEAD means. */
export async function requireNewBranch(git: Git, branch: string, current: string | null): Promise<void> {
  const fault = newBranchFault(branch, await branchesOf(git, current));
  if (fault)
    throw new Failure(
      "invalid_argument",
      fault,
      "Choose another name, such as fix/retry-limit, without spaces.",
    );
}

/** With the current one, which has no ref before its first commit. */
export async function branchesOf(git: Git, current: string | null): Promise<string[]> {
  const listed = await git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
  return [...new Set([...listed.split("\n"), current ?? ""])].filter(Boolean);
}

/** Commits as the user, or as Forkpoint where git does not know who they are. */
export async function writeCommit(
  git: Git,
  tree: string,
  parent: string | null,
  message: string,
): Promise<string> {
  const env: Record<string, string> = {};
  for (const role of ["AUTHOR", "COMMITTER"]) {
    if (await git.ask(["var", `GIT_${role}_IDENT`])) continue;
    env[`GIT_${role}_NAME`] = "Forkpoint";
    env[`GIT_${role}_EMAIL`] = "forkpoint@localhost";
  }
  const parents = parent ? ["-p", parent] : [];
  const args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign", ...parents, tree];
  return git.text(args, { input: message, env });
}

export async function createBranch(git: Git, branch: string, commit: string): Promise<void> {
  // The empty old value makes git refuse a branch that has appeared meanwhile.
  await git.bytes(["update-ref", "-m", "forkpoint: export", `refs/heads/${branch}`, commit, ""]);
}
