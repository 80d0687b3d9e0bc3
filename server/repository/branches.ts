import { Failure } from "../protocol/errors.ts";
import type { Git } from "./git.ts";

/** Fails unless a branch of this name can be made without changing what HEAD means. */
export async function requireNewBranch(git: Git, branch: string, current: string | null): Promise<void> {
  const ref = `refs/heads/${branch}`;
  if (/^(-|(HEAD|@)$)/.test(branch) || (await git.ask(["check-ref-format", ref])) === undefined) {
    throw new Failure(
      "invalid_argument",
      `Git does not allow "${branch}" as the name of a branch.`,
      "Use a name such as fix/retry-limit, without spaces.",
    );
  }
  const existing = await git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
  const clash = [...existing.split("\n"), current].find(
    (other) => other && (`${branch}/`.startsWith(`${other}/`) || other.startsWith(`${branch}/`)),
  );
  if (clash) {
    throw new Failure(
      "invalid_argument",
      `The repository already has a branch "${clash}".`,
      "Choose another name.",
    );
  }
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
