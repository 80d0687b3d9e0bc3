import * as z from "zod";
import { answers, operation } from "../operation.ts";
import { labelParam, nameParam, targetParam, threadParam } from "../params.ts";
import type { FileChange } from "../snapshot.ts";

export const gitOperations = {
  exportBranch: operation({
    summary: "Write a thread's files to a new branch. HEAD, the index and the folder stay as they are.",
    effect: "adds",
    params: {
      thread: targetParam,
      branch: nameParam.describe("the branch to create"),
      commits: z.enum(["one", "turns"]).describe("one commit, or one for each turn").default("one"),
      message: labelParam
        .trim()
        .min(1)
        .describe("the commit message, instead of the thread's name")
        .optional(),
      subjects: z
        .array(z.object({ capture: z.string(), subject: labelParam.trim().min(1).regex(/^.*$/) }))
        .describe("for each turn's commit, by the capture that ended it")
        .optional(),
    },
    value: answers<ExportedBranch>(),
    cli: { verb: "export", arguments: ["thread"], flags: { message: "-m, --message", subjects: null } },
  }),
  previewExport: operation({
    summary: "Propose a subject for each turn that an export would commit, and list the branches that exist.",
    effect: "reads",
    params: { thread: targetParam },
    value: answers<{ turns: { capture: string; subject: string }[]; branches: string[] }>(),
  }),
  describe: operation({
    summary: "Write a pull request's description from a thread's record, in Markdown.",
    effect: "reads",
    params: { thread: threadParam.optional() },
    value: answers<{ title: string; body: string }>(),
    cli: { verb: "describe", arguments: ["thread"] },
    mcp: true,
  }),
  exportPatch: operation({
    summary: "Give a thread's changes as a patch for `git apply`.",
    effect: "adds",
    params: { thread: targetParam },
    value: answers<ExportedPatch>(),
    cli: { verb: "patch", arguments: ["thread"] },
  }),
};

export interface Exported {
  /** The commit that it is based on: HEAD as the thread's tip recorded it. Null where there was none. */
  base: string | null;
  files: FileChange[];
  /** The files that it adds and that git does not track. */
  untracked: string[];
}

export interface ExportedBranch extends Exported {
  branch: string;
  /** Oldest first. */
  commits: { id: string; subject: string }[];
}

export interface ExportedPatch extends Exported {
  /** The patch's bytes, which keep each file's own encoding. */
  base64: string;
}
