import * as vscode from "vscode";
import type { NoteInfo } from "../../server/protocol/notes.ts";
import { noteKinds } from "./wording.ts";

type Draft = Pick<NoteInfo, "text" | "kind">;

/** Asks for a new note's text. Buttons beside the title choose its kind. */
export function askForNote(): Promise<Draft | undefined> {
  const box = vscode.window.createInputBox();
  const buttons = Object.entries(noteKinds).map(([name, { title, meaning, icon }]) => ({
    kind: name as Draft["kind"],
    iconPath: new vscode.ThemeIcon(icon),
    tooltip: `${title}: ${meaning}`,
  }));
  let kind: Draft["kind"] = "rationale";
  const choose = (chosen: Draft["kind"]): void => {
    kind = chosen;
    box.title = `Add Note: ${noteKinds[kind].title}`;
    box.placeholder = `Say ${noteKinds[kind].meaning}, in Markdown`;
  };
  choose(kind);
  box.prompt = "It follows this code on every thread, and the agent reads it before changing the code";
  box.buttons = buttons;
  box.ignoreFocusOut = true;
  box.onDidTriggerButton((pressed) => choose(buttons.find((button) => button === pressed)?.kind ?? kind));
  box.show();
  return new Promise<Draft | undefined>((resolve) => {
    box.onDidAccept(() => box.value.trim() && resolve({ text: box.value.trim(), kind }));
    box.onDidHide(() => resolve(undefined));
  }).finally(() => box.dispose());
}
