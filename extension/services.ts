import type { ExtensionContext, LogOutputChannel } from "vscode";
import type { Folders } from "./folders/folders.ts";
import type { Selection } from "./folders/selection.ts";
import type { Questions } from "./requests/questions.ts";
import type { PendingHunks } from "./review/pending.ts";

/** What every surface of the extension is handed. */
export interface Services {
  context: ExtensionContext;
  log: LogOutputChannel;
  folders: Folders;
  selection: Selection;
  questions: Questions;
  pending: PendingHunks;
}
