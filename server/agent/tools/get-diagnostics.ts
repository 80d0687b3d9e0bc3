import { inFolder, pathParameter } from "./files/paths.ts";
import { defineTool, ToolError } from "./tool.ts";

const MAX_DIAGNOSTICS = 100;

export const getDiagnostics = defineTool({
  name: "get_diagnostics",
  description:
    "Get the errors and warnings that the user's editor shows, for one file or for all. The editor may not " +
    "have looked at every file, so a build or a test is the surer check.",
  parameters: { path: pathParameter.optional() },
  async run({ path }, context) {
    const found = await context.diagnostics(inFolder(context.sandbox, path ?? "") || undefined);
    if (!found)
      throw new ToolError(
        "failed",
        "No editor shows these files. Run the project's build or linter instead.",
      );
    const shown = found.toSorted((a, b) => a.severity.localeCompare(b.severity)).slice(0, MAX_DIAGNOSTICS);
    const lines = shown.map(
      ({ path, line, severity, message, source }) =>
        `${path}:${line}: ${severity}: ${message}${source ? ` (${source})` : ""}`,
    );
    if (found.length > shown.length) lines.push(`[Truncated: ${found.length - shown.length} more.]`);
    return lines.join("\n") || "The editor shows no errors or warnings.";
  },
});
