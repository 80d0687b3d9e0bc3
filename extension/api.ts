import * as vscode from "vscode";
import type { openWorkspace } from "../server/client/library.ts";
import { noFolder, restrictedMode } from "./errors.ts";
import { modelAccess } from "./models/access.ts";
import type { Services } from "./services.ts";

/** What other extensions get: the library. */
export interface Api {
  openWorkspace: typeof openWorkspace;
}

/** Its defaults are the editor's: the active folder, and the models that the person has set up. */
export function createApi({ context, folders }: Services): Api {
  return {
    async openWorkspace(folder = folders.active?.uri.fsPath, options = {}) {
      if (!vscode.workspace.isTrusted) throw restrictedMode();
      if (folder === undefined) throw noFolder();
      const library = await import("../server/client/library.ts");
      const access = options.access ?? (options.env ? undefined : await modelAccess(context));
      return library.openWorkspace(folder, { ...options, access });
    },
  };
}
