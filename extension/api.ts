import { resolve } from "node:path";
import * as vscode from "vscode";
import type { openWorkspace, Responders } from "../server/client/library.ts";
import { noFolder, restrictedMode } from "./errors.ts";
import { modelAccess } from "./models/access.ts";
import { diagnosticsOf } from "./requests/answers.ts";
import { editorAnswer, editorModels } from "./requests/editor-models.ts";
import type { Services } from "./services.ts";

/** What other extensions get: the library. */
export interface Api {
  openWorkspace: typeof openWorkspace;
}

/** Its defaults are the editor's: the active folder, the person's models, and the Problems view. */
export function createApi({ context, folders }: Services): Api {
  return {
    async openWorkspace(folder = folders.active?.uri.fsPath, options = {}) {
      if (!vscode.workspace.isTrusted) throw restrictedMode();
      if (folder === undefined) throw noFolder();
      const library = await import("../server/client/library.ts");
      const access = options.access ?? (options.env ? undefined : await modelAccess(context));
      const root = folders.get(vscode.Uri.file(resolve(folder)).toString());
      const respond: Responders = {
        editorModels,
        editorAnswer: (request, signal) =>
          editorAnswer(request, tokenOf(signal), (delta) =>
            workspace.editorText({ request: request.id, delta }),
          ),
        ...(root && { diagnostics: ({ path }) => diagnosticsOf(root, path) }),
        ...options.respond,
      };
      const workspace = await library.openWorkspace(folder, { ...options, access, respond });
      return workspace;
    },
  };
}

function tokenOf(signal: AbortSignal): vscode.CancellationToken {
  const source = new vscode.CancellationTokenSource();
  signal.addEventListener("abort", () => source.cancel());
  return source.token;
}
