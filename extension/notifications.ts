import * as vscode from "vscode";
import { plain, withoutIcons } from "./text.ts";

export interface Button {
  title: string;
  /** A command's id, with the argument to pass to it. */
  command: string;
  argument?: unknown;
}

/** Shows a notification, and does not wait for it: a person may never answer one. */
export function offer(severity: keyof typeof notifications, message: string, buttons: Button[] = []): void {
  void notifications[severity](plain(message), ...buttons).then(
    (chosen) => chosen && vscode.commands.executeCommand(chosen.command, chosen.argument),
  );
}

export interface Notice {
  text: string;
  buttons: Button[];
}

let showInChat: ((folder: string, notice: Notice) => boolean) | undefined;

/** `show` says whether it could. */
export function takeNotices(show: NonNullable<typeof showInChat>): vscode.Disposable {
  showInChat = show;
  return { dispose: () => (showInChat = undefined) };
}

/** Says it in the chat if that is in sight, since a notification would cover the chat's text box. */
export function tell(folder: string, notice: Notice): void {
  if (!showInChat?.(folder, notice)) offer("info", notice.text, notice.buttons);
}

/** Says something in the status bar for a moment, where a notification would be too much. */
export function flash(icon: string, message: string): void {
  vscode.window.setStatusBarMessage(`$(${icon}) ${withoutIcons(message)}`, FLASH_MS);
}

const FLASH_MS = 4000;

const notifications = {
  info: (text: string, ...buttons: Button[]) => vscode.window.showInformationMessage(text, ...buttons),
  warning: (text: string, ...buttons: Button[]) => vscode.window.showWarningMessage(text, ...buttons),
  error: (text: string, ...buttons: Button[]) => vscode.window.showErrorMessage(text, ...buttons),
};
