import { join } from "node:path";
import type { Git } from "./git.ts";
import type { Layout } from "./layout.ts";
import { readText } from "./metadata.ts";

/** One change of HEAD. */
export interface ReflogEntry {
  commit: string;
  /**
   * A `commit` leaves the files alone, and a `move` rewrites them. The reflog does not say whether a reset
   * was hard, nor what other tools did: that is `unknown`.
   */
  cause: "commit" | "move" | "unknown";
  /** For a switch, the branch or the commit that it left. */
  switchedFrom?: string;
}

export interface ReflogReading {
  /** Oldest first. None when the place to go on from is lost. */
  entries: ReflogEntry[];
  /** Where the next reading goes on from. */
  mark: string;
}

/** What HEAD's reflog has gained since an earlier reading. */
export function readReflog(git: Git, layout: Layout, mark: string | undefined): ReflogReading {
  const lines = linesInFile(layout) ?? linesFromGit(git);
  const last = lines.at(-1);
  return {
    entries: lines
      .slice(resumeAt(lines, mark))
      .map(({ commit, message }) => ({ commit, ...interpret(message) })),
    mark: last ? `${lines.length} ${last.commit} ${last.time}` : "0",
  };
}

interface Line {
  commit: string;
  time: string;
  message: string;
}

/** Renaming a branch logs a step to no commit, which HEAD never took. */
function linesInFile({ gitDirectory }: Layout): Line[] | undefined {
  const text = readText(join(gitDirectory, "logs", "HEAD"));
  return text === undefined ? undefined : parse(text, /^\w+ (?!0+ )(\w+) [^\t\n]*> (\d+) \S+\t?(.*)/gm);
}

/** A reftable holds the reflog too. */
function linesFromGit(git: Git): Line[] {
  const text = git.askSync(["log", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"]);
  return parse(text ?? "", /^(\w+) HEAD@\{(\d+)\} (.*)/gm).reverse();
}

function parse(text: string, line: RegExp): Line[] {
  return Array.from(text.matchAll(line), ([, commit = "", time = "", message = ""]) => ({
    commit,
    time,
    message,
  }));
}

/** Entries of the same second can be alike, so the count comes first; it is off once git has expired some. */
function resumeAt(lines: Line[], mark: string | undefined): number {
  if (mark === "0") return 0;
  const [count, commit, time] = mark?.split(" ") ?? [];
  const isMarked = (line: Line | undefined): boolean => line?.commit === commit && line?.time === time;
  if (count && isMarked(lines[Number(count) - 1])) return Number(count);
  return lines.findLastIndex(isMarked) + 1 || lines.length;
}

function interpret(message: string): Omit<ReflogEntry, "commit"> {
  if (/^commit( \((initial|amend)\))?:/.test(message)) return { cause: "commit" };
  const switchedFrom = /^checkout: moving from (\S+) to /.exec(message)?.[1];
  if (switchedFrom) return { cause: "move", switchedFrom };
  const moves = /^(pull|initial pull|merge|rebase|cherry-pick|revert|am|clone|commit)\b/;
  return { cause: moves.test(message) ? "move" : "unknown" };
}
