import { chatCompletions } from "./chat-completions.ts";
import { type AskEditor, editorModel } from "./editor.ts";
import type { Server } from "./http.ts";
import type { Model } from "./model.ts";
import { responses } from "./responses.ts";

export function connect(endpoint: Server, askEditor: AskEditor): Model {
  switch (endpoint.api) {
    case "chat":
      return chatCompletions(endpoint);
    case "responses":
      return responses(endpoint);
    case "editor":
      return editorModel(askEditor);
  }
}
