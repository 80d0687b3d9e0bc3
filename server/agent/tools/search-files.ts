import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToHost } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import * as z from "zod";
import { decodeText } from "../../base/text.ts";
import { messageOf } from "../../protocol/errors.ts";
import { filesIn, scopeParameters } from "./files/paths.ts";
import { withPlainEndings } from "./files/reading.ts";
import { defineTool, ToolError } from "./tool.ts";

const MAX_MATCHES = 100;
const MAX_FILE_BYTES = 8 * 1024 * 1024;
const LINE_CHARACTERS = 240;
/** How long the host searches before it serves others again. */
const SLICE_MS = 20;
const RUNAWAY_MS = 3000;

interface Match {
  path: string;
  line: number;
  text: string;
}

export const searchFiles = defineTool({
  name: "search_files",
  description:
    "Find the lines that match a JavaScript regular expression, as path:line: text. It leaves out files that " +
    "git ignores, binary files and files over 8 MiB.",
  parameters: {
    pattern: z.string().min(1).describe("A regular expression that is matched against each line."),
    ...scopeParameters,
    ignore_case: z.boolean().optional(),
  },
  async run({ pattern, ignore_case, ...scope }, context) {
    const expression = new RegExp(pattern, ignore_case ? "im" : "m");
    const waiting = (await filesIn(scope, context)).reverse();
    const matches: Match[] = [];
    const searchSlice = interruptible(() => {
      const end = performance.now() + SLICE_MS;
      while (performance.now() < end && matches.length <= MAX_MATCHES) {
        const path = waiting.pop();
        if (path === undefined) return;
        matches.push(
          ...matchesIn(path, context.sandbox.hide(textAt(join(context.sandbox.root, path))), expression),
        );
      }
    });
    while (waiting.length > 0 && matches.length <= MAX_MATCHES) {
      searchSlice();
      await yieldToHost(undefined, { signal: context.signal });
    }
    const shown = matches.slice(0, MAX_MATCHES);
    const lines = shown.map(({ path, line, text }) => `${path}:${line}: ${text}`);
    if (matches.length > MAX_MATCHES)
      lines.push("[Truncated: there are more. Narrow the pattern, path or glob.]");
    const files = [...new Set(shown.map(({ path }) => path))].map((path) => ({ path }));
    return { output: lines.join("\n") || "No matches.", files };
  },
});

/** A pattern can backtrack for years, and only a script's timeout can stop it. */
function interruptible(work: () => void): () => void {
  const [script, context] = [new Script("work()"), createContext({ work })];
  return () => {
    try {
      script.runInContext(context, { timeout: RUNAWAY_MS });
    } catch (error) {
      throw new ToolError("failed", `The search was stopped (${messageOf(error)}). Use a simpler pattern.`);
    }
  };
}

/** Empty for what cannot be searched. A link is never followed, since it may lead out of the folder. */
function textAt(absolute: string): string {
  try {
    const stats = lstatSync(absolute);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? (decodeText(readFileSync(absolute)) ?? "") : "";
  } catch {
    return "";
  }
}

function matchesIn(path: string, text: string, expression: RegExp): Match[] {
  const matches: Match[] = [];
  if (text === "") return matches;
  for (const [index, line] of withPlainEndings(text).split("\n").entries()) {
    const at = line.search(expression);
    if (at < 0) continue;
    const start = line.length > LINE_CHARACTERS ? Math.max(0, at - LINE_CHARACTERS / 4) : 0;
    const cut = line.length > start + LINE_CHARACTERS ? "…" : "";
    const shown = `${start > 0 ? "…" : ""}${line.slice(start, start + LINE_CHARACTERS)}${cut}`;
    if (matches.push({ path, line: index + 1, text: shown }) > MAX_MATCHES) break;
  }
  return matches;
}
