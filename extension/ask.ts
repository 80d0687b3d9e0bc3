import * as vscode from "vscode";
import { messageOf } from "../server/protocol/errors.ts";
import { plain } from "./text.ts";

export type Choice<Value> = vscode.QuickPickItem & { value: Value };

export async function pick<Value>(
  choices: (Choice<Value> | vscode.QuickPickItem)[],
  options: vscode.QuickPickOptions,
): Promise<Value | undefined> {
  const chosen = await vscode.window.showQuickPick(choices, { matchOnDescription: true, ...options });
  return chosen && "value" in chosen ? chosen.value : undefined;
}

export function separator(label: string): vscode.QuickPickItem {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

/** Asks a question that needs a deliberate answer. */
export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}

/** A picker that asks `find` again as the person types. */
export function search<Value>(
  title: string,
  placeholder: string,
  find: (query: string) => Promise<Choice<Value>[]>,
): Promise<Value | undefined> {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { value?: Value }>();
  Object.assign(picker, { title, placeholder });
  picker.onDidChangeValue(async (query) => {
    picker.busy = true;
    const found = query.trim()
      ? await find(query).catch((error) => [{ label: plain(messageOf(error)) }])
      : [];
    if (picker.value !== query) return;
    const items = found.length > 0 || !query.trim() ? found : [{ label: "Nothing matches" }];
    picker.items = items.map((item) => ({ ...item, alwaysShow: true }));
    picker.busy = false;
  });
  picker.show();
  return new Promise<Value | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.value));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

const LINE_END = " ⏎ ";

/** An input box holds one line, so the line ends of a longer prompt show as a sign. */
export async function askForPrompt({
  value,
  ...options
}: vscode.InputBoxOptions): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === "" ? "A prompt needs some text." : undefined),
    value: value?.replace(/\r?\n/g, LINE_END),
    ...options,
  });
  return typed?.replaceAll(LINE_END, "\n");
}
