import * as vscode from "vscode";
import type { Diagnostic } from "../../server/protocol/caller.ts";
import { confirm } from "../ask.ts";
import type { Answers } from "../connection/connection.ts";
import type { Folder } from "../folders/folder.ts";
import { editorAnswer, editorModels } from "./editor-models.ts";
import type { Questions } from "./questions.ts";
import { saveFiles, unsavedFiles } from "./unsaved.ts";

/** What this window answers when a folder's host asks. */
export function answerHost(folder: Folder, questions: Questions): Answers {
  return {
    approve: (question, token) => questions.ask(folder, question, token),
    admitFiles: ({ message }) => confirm("Use a teammate's files?", message, "Use Them"),
    diagnostics: ({ path }) => diagnosticsOf(folder, path),
    editorModels,
    editorAnswer: (request, token) =>
      editorAnswer(request, token, (delta) => folder.call("editorText", { request: request.id, delta })),
    unsavedFiles: () => unsavedFiles(folder),
    saveFiles: ({ paths }) => saveFiles(folder, paths),
  };
}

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
