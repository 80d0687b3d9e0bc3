import { simpleGit } from "simple-git";
import { Failure, messageOf } from "../protocol/errors.ts";

/** Runs git on the store's repository, with a fixed environment and none of the user's configuration. */
export async function runGit(
  repository: string,
  args: string[],
  signal?: AbortSignal,
  { input = "\n", alternate }: { input?: string; alternate?: string } = {},
): Promise<string> {
  signal?.throwIfAborted();
  // Quoted, a path may hold the character that separates several.
  const env = {
    ...fixedEnvironment,
    ...(alternate && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(alternate) }),
  };
  const git = simpleGit({
    baseDir: repository,
    abort: signal,
    // A blank line ends the input of the commands that read any.
    input: () => input,
    // By default it stops reading 50 ms after git exits, which under load can cut the output short.
    completion: { onClose: true, onExit: false },
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigPaths: true, allowUnsafeTemplateDir: true },
    // Left alone, simple-git takes a failure that printed nothing for success.
    errors: (error, { exitCode }) =>
      error ?? (exitCode === 0 ? undefined : new Error(`exit code ${exitCode}`)),
  });
  const { PATH, SystemRoot } = process.env;
  try {
    return await git.env({ PATH, SystemRoot, ...env }).raw(args);
  } catch (error) {
    signal?.throwIfAborted();
    throw explain(args, withoutProgress(messageOf(error)));
  }
}

const fixedEnvironment = {
  GIT_DIR: ".",
  GIT_CONFIG_NOSYSTEM: "1",
  // Git for Windows knows this name too, and some of its builds refuse `NUL`.
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_TEMPLATE_DIR: "",
  GIT_DEFAULT_HASH: "sha1",
  GIT_DEFAULT_REF_FORMAT: "files",
  LC_ALL: "C",
};

function withoutProgress(output: string): string {
  return (output.match(/\b(fatal|error): [^\r\n]*/g)?.join("; ") ?? output).trim();
}

function explain([verb]: string[], message: string): Failure {
  // Without the developer tools, the git of macOS only says that they are missing.
  if (/spawn git (ENOENT|EACCES)|invalid active developer path|no developer tools/i.test(message)) {
    return new Failure(
      "git_missing",
      "Forkpoint needs git, and found none on the PATH.",
      "Install git from https://git-scm.com/downloads, then try again.",
    );
  }
  if (/No space left|Out of diskspace|quota exceeded/i.test(message)) {
    return new Failure("disk_full", `The disk is full (${message}).`, "Free some space and try again.");
  }
  return new Failure("git_failed", `git ${verb} failed in the store: ${message}`, "Run `forkpoint verify`.");
}
