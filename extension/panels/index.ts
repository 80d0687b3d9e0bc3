import type * as vscode from "vscode";
import type { Services } from "../services.ts";
import { registerChat } from "./chat/view.ts";

/** The views that are web pages. */
export function registerPanels(services: Services): vscode.Disposable[] {
  return [...registerChat(services)];
}
