import { existsSync } from "node:fs";
import * as z from "zod";
import { skipReasons } from "../../protocol/snapshot.ts";
import type { Sandbox } from "../surroundings.ts";
import { inFolder, placeToRead } from "./paths.ts";
import { defineTool, type ToolContext, ToolError } from "./tool.ts";

const MAX_ENTRIES = 400;

export const scopeParameters = {
  path: z.string().optional().describe("A folder or file to keep to. The whole project by default."),
  glob: z.string().min(1).optional().describe("Only files that match, such as *.ts or src/**/*.test.js."),
};

export const listFiles = defineTool({
  name: "list_files",
  description:
    "List the project's files, leaving out those that git ignores. Where there are many, it lists one level, " +
    "with the number of files in each folder.",
  parameters: scopeParameters,
  async run(scope, context) {
    const files = await filesIn(scope, context);
    if (files.length === 0) return "No files match.";
    const entries =
      files.length > MAX_ENTRIES && !scope.glob
        ? oneLevel(files, inFolder(context.sandbox, scope.path ?? ""))
        : files;
    const more = entries.length - MAX_ENTRIES;
    const marker = more > 0 ? `\n[Truncated: ${more} more. Narrow the path or the glob.]` : "";
    return entries.slice(0, MAX_ENTRIES).join("\n") + marker;
  },
});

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
async function explainEmpty(sandbox: Sandbox, folder: string): Promise<void> {
  const { path, absolute, leftOut } = await placeToRead(sandbox, folder);
  if (!existsSync(absolute)) throw new ToolError("failed", `${folder} does not exist.`);
  if (path !== folder) throw new ToolError("failed", `${folder} leads to ${path || "."}. Give that path.`);
  if (!leftOut) return;
  const problem = `${folder} is left out of listing and searching (${skipReasons[leftOut]}).`;
  throw new ToolError("failed", `${problem} Use read_file or run_command.`);
}

function oneLevel(files: string[], folder: string): string[] {
  const counts = new Map<string, number>();
  for (const path of files) {
    const entry = path.slice(0, path.indexOf("/", folder.length + 1) + 1) || path;
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  return [...counts].map(([entry, count]) => (entry.endsWith("/") ? `${entry} (${count} files)` : entry));
}
