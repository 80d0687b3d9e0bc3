import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { languages } from "./languages/index.ts";

/** The WebAssembly files that the build copies into `grammars/` beside the bundle. */
export function grammarSources(): string[] {
  const files = languages.flatMap((language) => ("grammar" in language ? packaged(language.grammar) : []));
  return [...new Set([RUNTIME, ...files])].map(installed);
}

export function runtimeFile(): string {
  return locate(RUNTIME);
}

export function grammarFile(grammar: string): string {
  return locate(packaged(grammar));
}

const RUNTIME = "web-tree-sitter/web-tree-sitter.wasm";

/** The grammars that come from their makers' packages. The others come from the one that VS Code itself uses. */
const PACKAGES: Record<string, string> = {
  c: "tree-sitter-c",
  json: "tree-sitter-json",
  kotlin: "@tree-sitter-grammars/tree-sitter-kotlin",
  toml: "@tree-sitter-grammars/tree-sitter-toml",
  yaml: "@tree-sitter-grammars/tree-sitter-yaml",
};

function packaged(grammar: string): string {
  return `${PACKAGES[grammar] ?? "@vscode/tree-sitter-wasm/wasm"}/tree-sitter-${grammar}.wasm`;
}

/** Tests and scripts run from the source, where nothing is copied. */
function locate(file: string): string {
  const copy = join(import.meta.dirname, "grammars", basename(file));
  return existsSync(copy) ? copy : installed(file);
}

function installed(file: string): string {
  return join(import.meta.dirname, "../../node_modules", file);
}
