import * as vscode from "vscode";
import type { Diagnostic } from "../../server/protocol/caller.ts";
import type { Folder } from "../folders/folder.ts";

/** The errors and warnings of the Problems view, in the whole folder or under one path. */
export function diagnosticsOf(folder: Folder, under: string | undefined): Diagnostic[] {
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const path = folder.pathOf(uri);
    if (path === undefined || (under && !`${path}/`.startsWith(`${under}/`))) return [];
    return diagnostics
      .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
      .map(
        ({ range, severity, message, source }): Diagnostic => ({
          path,
          line: range.start.line + 1,
          severity: severity === vscode.DiagnosticSeverity.Error ? "error" : "warning",
          message,
          source,
        }),
      );
  });
}
