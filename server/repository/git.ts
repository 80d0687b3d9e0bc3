import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { Failure, systemCode } from "../protocol/errors.ts";
import { decodePath } from "../protocol/path-bytes.ts";

/** Runs git in the user's repository, with their configuration but none of their hooks or monitors. */
export interface Git {
  /** Throws `git_failed` unless git exits with 0. */
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  /** The same, as text without the last line end. */
  text(args: string[], options?: GitOptions): Promise<string>;
  /** The NUL-separated fields of the output. */
  fields(args: string[], options?: GitOptions): Promise<string[]>;
  /** For a question that git says no to by failing: undefined then. */
  ask(args: string[], options?: GitOptions): Promise<string | undefined>;
  askSync(args: string[]): string | undefined;
}

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  cwd?: string;
}

export function gitIn(directory: string, inherited: NodeJS.ProcessEnv): Git {
  const env = environmentFrom(inherited);
  const run = (args: string[], options: GitOptions = {}): Promise<Exit> =>
    finish(
      spawn("git", [...safeguards, ...args], {
        cwd: options.cwd ?? directory,
        env: { ...env, ...options.env },
        windowsHide: true,
      }),
      options.input,
    );
  const bytes: Git["bytes"] = async (args, options) => {
    const { code, output, complaint } = await run(args, options);
    if (code === 0) return output;
    throw new Failure(
      "git_failed",
      `git ${args.find((word) => /^[a-z][a-z-]*$/.test(word))} failed: ${complaint.trim() || `exit code ${code}`}`,
      `Check that "git status" works in ${directory}.`,
    );
  };
  return {
    bytes,
    text: async (args, options) => chomp(await bytes(args, options)),
    fields: async (args, options) => fieldsOf(await bytes(args, options)),
    async ask(args, options) {
      const { code, output } = await run(args, options);
      return code === 0 ? chomp(output) : undefined;
    },
    askSync(args) {
      const { status, stdout } = spawnSync("git", [...safeguards, ...args], {
        cwd: directory,
        env,
        windowsHide: true,
      });
      return status === 0 ? chomp(stdout) : undefined;
    },
  };
}

export function fieldsOf(output: Buffer): string[] {
  return decodePath(output).split("\0").slice(0, -1);
}

const safeguards = ["core.fsmonitor=false", "core.hooksPath=/dev/null", "log.showSignature=false"].flatMap(
  (setting) => ["-c", setting],
);

/** These say who the user is and how their git is set up. The others would aim git at another repository. */
const inheritedGitVariables =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|ATTR_NOSYSTEM|EXEC_PATH|(AUTHOR|COMMITTER)_(NAME|EMAIL))$/i;

function environmentFrom(inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(inherited).filter(
    ([name]) => !/^GIT_/i.test(name) || inheritedGitVariables.test(name),
  );
  return {
    ...Object.fromEntries(kept),
    GIT_OPTIONAL_LOCKS: "0",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_TERMINAL_PROMPT: "0",
    // A partial clone would fetch what it lacks, which writes to the repository. Older versions know only the second.
    GIT_NO_LAZY_FETCH: "1",
    GIT_ALLOW_PROTOCOL: "none",
  };
}

interface Exit {
  code: number | null;
  output: Buffer;
  complaint: string;
}

function finish(child: ChildProcessWithoutNullStreams, input: GitOptions["input"]): Promise<Exit> {
  return new Promise((resolve, reject) => {
    const output: Buffer[] = [];
    const complaint: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => output.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => complaint.push(chunk));
    child.on("error", (error) => reject(systemCode(error) === "ENOENT" ? gitMissing() : error));
    child.on("close", (code) =>
      resolve({ code, output: Buffer.concat(output), complaint: Buffer.concat(complaint).toString() }),
    );
    // Git may exit before it has read everything, and its exit code then says why.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}

function gitMissing(): Failure {
  return new Failure("git_missing", "Git could not be started.", "Install git and put it on the PATH.");
}

function chomp(output: Buffer): string {
  return output.toString().replace(/\r?\n$/, "");
}
