import { execFile } from "node:child_process";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeText, encodeLike } from "../base/text.ts";
import { Failure } from "../protocol/errors.ts";
import { PRIVATE_DIRECTORY, temporaryPath } from "../store/durable.ts";

export interface Sides<Side> {
  base: Side;
  ours: Side;
  theirs: Side;
}

export type SideLabels = Omit<Sides<string>, "base">;

interface MergedFile {
  bytes: Buffer;
  clean: boolean;
}

/** Merges a file line by line, as git does. Undefined for a binary file. `repository` is the store's. */
export async function mergeLines(
  repository: string,
  { ours, base, theirs }: Sides<Buffer>,
  labels: SideLabels,
): Promise<MergedFile | undefined> {
  const versions = [ours, base, theirs];
  if (!versions.some((bytes) => bytes.includes(0))) return gitMergeFile(repository, versions, labels);
  // Git takes UTF-16 for binary, so it is given UTF-8, provided that each version would come back as it was.
  const asUtf8 = versions.map((bytes) => {
    const text = decodeText(bytes);
    const isExact = text !== undefined && (bytes.length === 0 || encodeLike(ours, text).equals(bytes));
    return isExact && !text.includes("\0") ? Buffer.from(text) : undefined;
  });
  if (!asUtf8.every((bytes) => bytes !== undefined)) return undefined;
  const { bytes, clean } = await gitMergeFile(repository, asUtf8, labels);
  return { bytes: encodeLike(ours, bytes.toString()), clean };
}

/** `git merge-file` exits with the number of conflicts, up to this. A higher code is a failure. */
const MAX_CONFLICTS = 127;

/** The versions are ours, the base and theirs. The user's configuration has no say, as in `merge.conflictStyle`. */
async function gitMergeFile(repository: string, versions: Buffer[], labels: SideLabels): Promise<MergedFile> {
  const cwd = temporaryPath(repository);
  const { PATH, SystemRoot } = process.env;
  const env = { PATH, SystemRoot, GIT_DIR: "..", GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
  const args = [
    "merge-file",
    "--stdout",
    "-L",
    labels.ours,
    "-L",
    "base",
    "-L",
    labels.theirs,
    "0",
    "1",
    "2",
  ];
  try {
    await mkdir(cwd, PRIVATE_DIRECTORY);
    for (const [at, bytes] of versions.entries()) await writeFile(join(cwd, String(at)), bytes);
    return await new Promise((resolve, reject) => {
      const options = { cwd, env, encoding: "buffer", maxBuffer: Infinity, windowsHide: true } as const;
      execFile("git", args, options, (error, bytes) => {
        // A stand-in for git, as on a Mac without the developer tools, exits with 1 too, but prints no result.
        const hasConflicts =
          typeof error?.code === "number" && error.code <= MAX_CONFLICTS && bytes.length > 0;
        if (!error || hasConflicts) resolve({ bytes, clean: !error });
        else reject(new Failure("git_failed", error.message.trim(), 'Check that "git --version" works.'));
      });
    });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
