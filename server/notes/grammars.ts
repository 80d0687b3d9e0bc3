import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { languages } from "./languages/index.ts";

/** The WebAssembly files that the build copies into `grammars/` beside the bundle. */
export function grammarSources(): string[] {
  return [RUNTIME, ...languages.map(({ grammar }) => packaged(grammar))].map(installed);
}

export function runtimeFile(): string {
  return locate(RUNTIME);
}

export function grammarFile(grammar: string): string {
  return locate(packaged(grammar));
}

const RUNTIME = "web-tree-sitter/web-tree-sitter.wasm";

function packaged(grammar: string): string {
  return `${grammar === "c" ? "tree-sitter-c" : "@vscode/tree-sitter-wasm/wasm"}/tree-sitter-${grammar}.wasm`;
}

/** Tests and scripts run from the source, where nothing is copied. */
function locate(file: string): string {
  const copy = join(import.meta.dirname, "grammars", basename(file));
  return existsSync(copy) ? copy : installed(file);
}

function installed(file: string): string {
  return join(import.meta.dirname, "../../node_modules", file);
}
