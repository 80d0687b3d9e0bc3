/** Who committed what. Paths are relative to the folder where `git` runs. */
import type { CommitInfo } from "../protocol/notes.ts";
import type { Git } from "./git.ts";

export interface CommittedLine {
  commit: CommitInfo;
  /** Where it was in that commit. The path is from the top of the repository. */
  path: string;
  line: number;
}

/** The commit that added a line of a committed file, whatever was done to its indentation since. */
export async function blameLine(
  git: Git,
  commit: string,
  path: string,
  line: number,
): Promise<CommittedLine | undefined> {
  const settings = ["-c", "core.quotePath=false", "-c", "i18n.logOutputEncoding=UTF-8"];
  const args = [
    "blame",
    "--porcelain",
    "-w",
    "--no-textconv",
    "--ignore-revs-file=",
    `-L${line},${line}`,
    commit,
    "--",
    path,
  ];
  const output = (await git.ask([...settings, ...args])) ?? "";
  const [, id, original] = /^(\w+) (\d+)/.exec(output) ?? [];
  if (!id) return undefined;
  const field = (name: string): string => new RegExp(`^${name} (.*)$`, "m").exec(output)?.[1] ?? "";
  return {
    commit: {
      id,
      author: field("author"),
      time: Number(field("author-time")) * 1000,
      subject: field("summary"),
    },
    // Git quotes a name with control characters or quotes in it. Such a file is taken not to have been renamed.
    path: field("filename").startsWith('"') ? "" : field("filename"),
    line: Number(original),
  };
}

/** Undefined where the name is no commit's. */
export async function findCommit(git: Git, name: string): Promise<CommitInfo | undefined> {
  const args = [
    "log",
    "-1",
    "--encoding=UTF-8",
    "--format=%H%n%aN%n%at%n%s",
    "--end-of-options",
    `${name}^{commit}`,
    "--",
  ];
  const [id, author = "", time, subject = ""] = (await git.ask(args))?.split("\n") ?? [];
  return id ? { id, author, time: Number(time) * 1000, subject } : undefined;
}

/** Undefined if the commit, or the file in it, is not there. */
export function committedBytes(git: Git, commit: string, path: string): Promise<Buffer | undefined> {
  return git.bytes(["cat-file", "blob", `${commit}:./${path}`]).catch(() => undefined);
}

/** False for a commit that the repository lacks. */
export async function isInHistoryOf(git: Git, commit: string, later: string): Promise<boolean> {
  return (await git.ask(["merge-base", "--is-ancestor", commit, later])) !== undefined;
}
