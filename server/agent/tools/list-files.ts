import { filesIn, inFolder, scopeParameters } from "./files/paths.ts";
import { defineTool } from "./tool.ts";

const MAX_ENTRIES = 400;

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

function oneLevel(files: string[], folder: string): string[] {
  const counts = new Map<string, number>();
  for (const path of files) {
    const entry = path.slice(0, path.indexOf("/", folder.length + 1) + 1) || path;
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  return [...counts].map(([entry, count]) => (entry.endsWith("/") ? `${entry} (${count} files)` : entry));
}
