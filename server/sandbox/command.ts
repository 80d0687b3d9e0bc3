import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { Failure } from "../protocol/errors.ts";
import { holdsKey } from "../protocol/keys.ts";
import { limitExceeded } from "../protocol/limits.ts";
import { asOneCmdLine } from "./cmd-line.ts";
import { CappedOutput } from "./command-output.ts";
import { guardProcessTree } from "./process-tree.ts";

export interface Command {
  /** A line for the shell: bash where there is one, else sh, and cmd on Windows. */
  command: string;
  /** The environment of whoever began the run. */
  env: Environment;
  /** Values that the command must not be given, such as the provider's key. */
  secrets?: readonly string[];
  /** Hides the secrets in its output. */
  hide?: (text: string) => string;
  /** Lets a confined command reach the network. */
  network?: boolean;
  /** Lets all other work on the machine go first. */
  lowPriority?: boolean;
  timeoutMs: number;
  /** How much of the output to keep: its start and its end. */
  maxOutputCharacters?: number;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

export interface CommandResult {
  ended: "exited" | "timeout" | "cancelled";
  /** Null unless it exited. Death by a signal counts as in a shell: 128 and the signal's number. */
  exitCode: number | null;
  /** Standard output and standard error as one text, with a marker where it was cut. */
  output: string;
  durationMs: number;
}

export interface Launch {
  directory: string;
  /** The program and arguments that confine the shell, which follows them. */
  prefix?: readonly string[];
}

/** Linux takes 128 KiB in one argument. */
const MAX_COMMAND_BYTES = 120_000;
const DEFAULT_OUTPUT_CHARACTERS = 30_000;
/** A daemon that left the process tree can hold the output open for ever. */
const DRAIN_MS = 1_000;
/**
 * Node's pipes are sockets, on which `> /dev/stderr` fails. `cat` puts a real pipe between, and outlives the
 * rest to drain it. This runs outside any confinement, so it takes nothing from PATH or, with `-p`, BASH_ENV.
 */
const throughPipe = `trap '' TERM; exec > >(exec /bin/cat) 2>&1; trap - TERM; exec "$@"`;

/** Runs a command to its end. Whatever it left running ends with it. */
export async function runCommand(command: Command, launch: Launch): Promise<CommandResult> {
  checkCommandLine(command.command);
  if (command.signal?.aborted) return { ended: "cancelled", exitCode: null, output: "", durationMs: 0 };
  const started = performance.now();
  const output = new CappedOutput(command.maxOutputCharacters ?? DEFAULT_OUTPUT_CHARACTERS, command.onOutput);
  const { child, endTree } = await guardProcessTree(() => startShell(command, launch));
  const closed = new Promise((resolve) => child.once("close", resolve));
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => output.add(text));
  }
  const end = await awaitEnd(child, command).finally(endTree);
  await Promise.race([closed, once(AbortSignal.timeout(DRAIN_MS), "abort")]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  return { ...end, output: output.text(command.hide), durationMs: Math.round(performance.now() - started) };
}

function checkCommandLine(line: string): void {
  if (line.includes("\0")) {
    throw new Failure("invalid_argument", "The command holds a NUL character.", "Remove it and try again.");
  }
  if (Buffer.byteLength(line) > MAX_COMMAND_BYTES) {
    throw limitExceeded("The command's length", MAX_COMMAND_BYTES, "Write it to a script and run that.");
  }
}

function startShell(command: Command, { directory, prefix = [] }: Launch): ChildProcess {
  const options = {
    cwd: directory,
    env: commandEnvironment(command.env, command.secrets ?? []),
    stdio: ["ignore", "pipe", "pipe"] satisfies ("ignore" | "pipe")[],
    windowsHide: true,
  };
  if (process.platform === "win32") {
    const child = spawn(asOneCmdLine(command.command), { ...options, shell: true });
    if (command.lowPriority && child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    return child;
  }
  const nice = command.lowPriority ? ["/usr/bin/nice"].filter((path) => existsSync(path)) : [];
  const shell = ["/bin/bash", "/usr/bin/bash"].find((path) => existsSync(path));
  const line = [...nice, ...prefix, shell ?? "/bin/sh", "-c", command.command];
  const outer = shell ? ["-p", "-c", throughPipe] : ["-c", 'exec "$@" 2>&1'];
  return spawn(shell ?? "/bin/sh", [...outer, "sh", ...line], { ...options, detached: true });
}

function awaitEnd(
  child: ChildProcess,
  { timeoutMs, signal }: Command,
): Promise<Pick<CommandResult, "ended" | "exitCode">> {
  return new Promise((resolve) => {
    const finish = (ended: CommandResult["ended"], exitCode: number | null): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      resolve({ ended, exitCode });
    };
    const cancel = (): void => finish("cancelled", null);
    const timer = setTimeout(() => finish("timeout", null), timeoutMs);
    child.once("exit", (code, killedBy) =>
      finish("exited", killedBy ? 128 + constants.signals[killedBy] : code),
    );
    if (signal?.aborted) cancel();
    else signal?.addEventListener("abort", cancel);
  });
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** Without `PWD`, a shell names the folder by its real path, as the file tools do. */
const withheld = new Set(["OPENAI_API_KEY", "ELECTRON_RUN_AS_NODE", "PWD"]);

/** Nobody is at a command's terminal to page through output, to edit a message or to type a password. */
const unattended = {
  ...Object.fromEntries(["PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER"].map((name) => [name, "cat"])),
  ...Object.fromEntries(
    ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GH_EDITOR", "HGEDITOR", "JJ_EDITOR"].map(
      (name) => [name, "true"],
    ),
  ),
  GIT_TERMINAL_PROMPT: "0",
};

/** The caller's environment, without the provider's key under any name. */
export function commandEnvironment(caller: Environment, secrets: readonly string[]): Environment {
  const keys = [...secrets, caller.OPENAI_API_KEY];
  const allowed = Object.entries(caller).filter(
    ([name, value]) => !withheld.has(name.toUpperCase()) && !holdsKey(value, keys),
  );
  return { ...Object.fromEntries(allowed), ...unattended };
}
