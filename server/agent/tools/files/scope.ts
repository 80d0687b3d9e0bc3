import { existsSync } from "node:fs";
import * as z from "zod";
import { skipReasons } from "../../../protocol/snapshot.ts";
import type { ToolFiles } from "../../tool-environment.ts";
import { type ToolContext, ToolError } from "../tool.ts";
import { inFolder, resolveToRead } from "./paths.ts";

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
  const matches = picomatch(scope.glob, { dot: true, basename: !scope.glob.includes("/") });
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
