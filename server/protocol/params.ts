/** Parameters that several operations share. */
import * as z from "zod";
import { limits } from "./limits.ts";

export const threadParam = z.string().min(1).describe("a thread's name or id");

export const targetParam = z
  .string()
  .min(1)
  .describe("a thread, a turn as THREAD@N, or a capture's id or a unique prefix of it");

export const parentParam = threadParam.describe("the thread to see it from, where several share the capture");

export const nameParam = z
  .string()
  .trim()
  .min(1)
  .max(limits.name)
  .regex(/^\P{Cc}*$/u, "A name is one line, without control characters");

export const labelParam = z.string().max(limits.label);

export const promptParam = z.string().max(limits.prompt).regex(/\S/, "A prompt cannot be empty");

export const agentParam = nameParam.describe(
  "forkpoint, claude, codex, gemini, copilot, opencode, or one that you added",
);

export const modelParam = z.string().trim().min(1).max(limits.name);

const onWindows = process.platform === "win32";

/** A path in the workspace. `./a//b/` means `a/b`, and so does `.\a\b` on Windows. */
export const pathParam = z
  .string()
  .min(1)
  .max(limits.path)
  .overwrite((path) => (onWindows ? path.replaceAll("\\", "/") : path))
  .refine(staysInside, "A path is relative to the workspace, and stays inside it")
  .overwrite((path) =>
    path
      .split("/")
      .filter((part) => part !== "" && part !== ".")
      .join("/"),
  )
  .refine((path) => path !== "", "A path names something inside the workspace")
  .describe("a path, relative to the workspace");

export const gitParam = z
  .enum(["carry", "exact", "ask"])
  .describe(
    "if git moved since: carry the thread's changes onto today's HEAD, or bring its exact files; ask also refuses to undo your own commit",
  );

export const chatOnlyParam = z
  .boolean()
  .describe("take only the conversation, and keep today's files and notes");

export const knowledgeParam = z
  .enum(["pinned", "current"])
  .describe("search knowledge as it was at the fork point, or as it is today");

export const modeParam = z
  .enum(["live", "stub"])
  .describe("stub answers external operations from the record");

export const patchParam = z.boolean().describe("include the changed lines");

export const latestParam = z.number().int().positive().describe("only the latest this many");

export type GitChoice = z.output<typeof gitParam>;

function staysInside(path: string): boolean {
  // On Windows a colon names a drive, or a stream inside a file.
  if (onWindows && path.includes(":")) return false;
  return !path.startsWith("/") && !path.includes("\0") && !path.split("/").includes("..");
}
