import type * as vscode from "vscode";
import type { Services } from "../services.ts";
import { registerChat } from "./chat/view.ts";
import { registerCompare } from "./compare.ts";
import { registerGraph } from "./graph.ts";

/** The views that are web pages. */
export function registerPanels(services: Services): vscode.Disposable[] {
  return [registerChat, registerCompare, registerGraph].flatMap((register) => register(services));
}
