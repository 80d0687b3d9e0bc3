import * as vscode from "vscode";
import { type ErrorValue, toResult } from "../../server/protocol/errors.ts";
import type { ComparePage, CompareState, CompareSubject } from "../../server/protocol/panels/compare.ts";
import { oneLine, titleAmong } from "../../server/protocol/phrases.ts";
import { askForCheck } from "../checks/commands.ts";
import { registerCommand } from "../commands/register.ts";
import type { Folder } from "../folders/folder.ts";
import { whileWorking } from "../progress.ts";
import type { Services } from "../services.ts";
import { Bridge, commonHandlers, keepFresh, nextStepTitles, openTab, required, tabIcon } from "./bridge.ts";

const VIEW_TYPE = "forkpoint.compare";

const noHistory: ErrorValue = {
  code: "not_found",
  message: "This folder's history is gone.",
  hint: "Close this tab.",
};

/** Threads side by side, in one tab for each set of them. */
export function registerCompare(services: Services): vscode.Disposable[] {
  const tabs = new Map<string, vscode.WebviewPanel>();
  const keyOf = ({ folder, threads }: CompareSubject): string => [folder, ...threads.toSorted()].join(" ");
  const adopt = (panel: vscode.WebviewPanel, subject: CompareSubject): void => {
    panel.iconPath = tabIcon(services);
    tabs.set(keyOf(subject), panel);
    panel.onDidDispose(() => tabs.delete(keyOf(subject)));
    showComparison(services, panel, subject);
  };
  return [
    registerCommand(services, "openCompare", (subject: CompareSubject) => {
      const open = tabs.get(keyOf(subject));
      if (open) open.reveal();
      else adopt(openTab(VIEW_TYPE, "Compare"), subject);
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(panel, state) {
        const { compareSubjectSchema } = await import("../../server/protocol/panels/schemas.ts");
        const { data: subject } = compareSubjectSchema.safeParse(state);
        if (subject) adopt(panel, subject);
        else panel.dispose();
      },
    }),
  ];
}

function showComparison(services: Services, panel: vscode.WebviewPanel, subject: CompareSubject): void {
  const { threads } = subject;
  const shown = (): Folder | undefined => services.folders.get(subject.folder);
  const refresh = keepFresh(services, panel, subject.folder, async () => {
    const found = await compare(shown(), threads);
    const names = found.comparison?.threads
      .map(({ thread }) => thread)
      .map((thread, _, all) => titleAmong(thread, all));
    if (names && !bridge.disposed) panel.title = oneLine(`Compare: ${names.join(", ")}`, 50);
    bridge.update({ subject, ...found, nextSteps: nextStepTitles() });
  });

  async function check(): Promise<void> {
    const folder = required(shown());
    const command = await askForCheck({ folder, services });
    if (!command) return;
    await whileWorking(`Running ${command}`, (signal) => folder.call("check", { command, threads }, signal));
  }

  const bridge = new Bridge<ComparePage>(services, panel.webview, {
    name: "compare",
    handlers: { ...commonHandlers(services, shown), ready: refresh, check },
  });
  panel.onDidDispose(() => bridge.dispose());
}

async function compare(
  folder: Folder | undefined,
  threads: string[],
): Promise<Pick<CompareState, "comparison" | "problem">> {
  if (folder?.loading) return {};
  // A tab that comes back after a reload must not make a store that has been deleted meanwhile.
  if (folder && !folder.status) return { problem: folder.problem ?? noHistory };
  const result = await toResult(() => required(folder).call("compare", { threads }));
  return result.ok ? { comparison: result.value } : { problem: result.error };
}
