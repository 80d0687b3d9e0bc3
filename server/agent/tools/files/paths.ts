import { existsSync, lstatSync } from "node:fs";
import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { pathInside } from "../../../protocol/containment.ts";
import { systemCode } from "../../../protocol/errors.ts";
import { type SkipReason, skipReasons } from "../../../protocol/snapshot.ts";
import type { ToolFiles } from "../../tool-environment.ts";
import { type ToolContext, ToolError } from "../tool.ts";

export const pathParameter = z
  .string()
  .min(1)
  .describe("Relative to the project's root, such as src/main.ts.");

/** A place inside the folder, with every link on the way followed. */
export interface ResolvedPath {
  /** Relative to the folder, with `/`; empty for the folder itself. */
  path: string;
  absolute: string;
  /** Why captures leave it out, if they do. */
  leftOut: SkipReason | undefined;
}

/** `.git` in each spelling that some file system takes for it. */
const GIT_DIRECTORY = /(^|\/)(\.git|git~1)[. ]*(:|\/|$)/i;
const MAX_LINKS = 40;

export function resolveToWrite(sandbox: ToolFiles, given: string): Promise<ResolvedPath> {
  return follow(sandbox, sandbox.root, given, realPath);
}

export async function resolveToRead(sandbox: ToolFiles, given: string): Promise<ResolvedPath> {
  return follow(sandbox, sandbox.readRoot(inFolder(sandbox, given)), given, realPath);
}

/** The entry itself, which may be a link. */
export function placeToDelete(sandbox: ToolFiles, given: string): Promise<ResolvedPath> {
  return follow(sandbox, sandbox.root, given, realEntry);
}

/** Spells a path as captures do, and refuses one that plainly leaves the folder. */
export function inFolder(sandbox: ToolFiles, given: string): string {
  if (given.includes("\0")) throw new ToolError("failed", "A path cannot hold a NUL character.");
  return relativeInside(sandbox.folder, resolve(sandbox.folder, given), given);
}

async function follow(
  sandbox: ToolFiles,
  root: string,
  given: string,
  resolveLinks: (path: string) => Promise<string>,
): Promise<ResolvedPath> {
  const absolute = await resolveLinks(join(root, inFolder(sandbox, given)));
  const path = relativeInside(root, absolute, given);
  const leftOut = path === "" ? undefined : await sandbox.leftOut(path);
  if (leftOut === "repository" || leftOut === "store") throw notForTools(given);
  return { path, absolute, leftOut };
}

function relativeInside(root: string, absolute: string, given: string): string {
  const path = pathInside(root, absolute);
  if (path === undefined) {
    throw new ToolError(
      "refused",
      `Refused: ${given} leads outside the project, where file tools cannot go.`,
    );
  }
  if (GIT_DIRECTORY.test(path)) throw notForTools(given);
  return path;
}

function notForTools(given: string): ToolError {
  return new ToolError("refused", `Refused: ${given} is version control data, which file tools never touch.`);
}

/** A link stays itself. Anything else gets the disk's spelling of its name, which may differ in case. */
async function realEntry(path: string): Promise<string> {
  const entry = join(await realPath(dirname(path)), basename(path));
  return lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink() ? entry : realPath(entry);
}

/** Also for a path that does not exist yet, where a dangling link still says where a write would land. */
async function realPath(path: string, links = 0): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    // On Windows even a root can be missing, as when a link leads to a drive that is gone.
    if (systemCode(error) !== "ENOENT" || links > MAX_LINKS || dirname(path) === path) throw error;
  }
  const entry = join(await realPath(dirname(path), links), basename(path));
  const target = await readlink(entry).catch(() => undefined);
  return target === undefined ? entry : realPath(resolve(dirname(entry), target), links + 1);
}

export const scopeParameters = {
  path: z.string().optional().describe("A folder or file to keep to. The whole project by default."),
  glob: z.string().min(1).optional().describe("Only files that match, such as *.ts or src/**/*.test.js."),
};

/** The captured files in a scope. A glob without a slash matches a name at any depth. */
export async function filesIn(
  scope: { path?: string; glob?: string },
  { sandbox }: ToolContext,
): Promise<string[]> {
  const folder = inFolder(sandbox, scope.path ?? "");
  const files = (await sandbox.files()).filter(
    (path) => folder === "" || `${path}/`.startsWith(`${folder}/`),
  );
  if (files.length === 0 && folder !== "") await explainEmpty(sandbox, folder);
  if (scope.glob === undefined) return files;
  const { default: picomatch } = await import("picomatch");
  const { glob } = scope;
  // Folders such as (shop), [...slug] and {{name}} are spelled as they are, so each reading of those marks counts.
  const readings = [glob, glob.replace(/[()[\]]/g, "\\$&"), glob.replace(/[()[\]{}+@!|]/g, "\\$&")];
  const matches = picomatch(readings, { dot: true, basename: !glob.includes("/") });
  return files.filter((path) => matches(path) || (folder !== "" && matches(path.slice(folder.length + 1))));
}

/** "Nothing matches" would be read as a fact about files that were never looked at. */
async function explainEmpty(sandbox: ToolFiles, folder: string): Promise<void> {
  const { path, absolute, leftOut } = await resolveToRead(sandbox, folder);
  if (!existsSync(absolute)) throw new ToolError("failed", `${folder} does not exist.`);
  if (path !== folder) throw new ToolError("failed", `${folder} leads to ${path || "."}. Give that path.`);
  if (!leftOut) return;
  const problem = `${folder} is left out of listing and searching (${skipReasons[leftOut]}).`;
  throw new ToolError("failed", `${problem} Use read_file or run_command.`);
}
