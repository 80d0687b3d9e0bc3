import type { Answers } from "../connection/connection.ts";
import type { Folder } from "../folders/folder.ts";
import { diagnosticsOf } from "./diagnostics.ts";
import { editorAnswer, editorModels } from "./editor-models.ts";
import type { Questions } from "./questions.ts";
import { saveFiles, unsavedFiles } from "./unsaved.ts";

/** What this window answers when a folder's host asks. */
export function answerHost(folder: Folder, questions: Questions): Answers {
  return {
    approve: (question, token) => questions.ask(folder, question, token),
    diagnostics: ({ path }) => diagnosticsOf(folder, path),
    editorModels,
    editorAnswer: (request, token) =>
      editorAnswer(request, token, (delta) => folder.call("editorText", { request: request.id, delta })),
    unsavedFiles: () => unsavedFiles(folder),
    saveFiles: ({ paths }) => saveFiles(folder, paths),
  };
}
