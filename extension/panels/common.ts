import * as vscode from "vscode";
import { errorCodes, Failure } from "../../server/protocol/errors.ts";
import type { CommonPage, NextSteps } from "../../server/protocol/panels/bridge.ts";
import { nextStepsFor } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import type { Services } from "../services.ts";
import type { Handlers } from "./bridge.ts";

/** Serves what every page may ask, for the folder that it shows. */
export function commonHandlers(
  { selection }: Services,
  shown: () => Folder | undefined,
): Omit<Handlers<CommonPage>, "ready"> {
  return {
    async command({ name, ...target }) {
      await vscode.commands.executeCommand(`forkpoint.${name}`, { ...target, folder: shown()?.id });
    },
    async nextStep({ code, index }) {
      const step = nextStepsFor(code, shown())[index];
      if (step) await vscode.commands.executeCommand(step.command, step.argument);
    },
    async openFile({ path, line = 1 }) {
      const selection = new vscode.Range(line - 1, 0, line - 1, 0);
      await vscode.commands.executeCommand("vscode.open", required(shown()).uriOf(path), { selection });
    },
    async look(target) {
      selection.set({ ...target, folder: required(shown()).id });
      await vscode.commands.executeCommand("forkpoint.chat.focus");
    },
    copy: async ({ text }) => vscode.env.clipboard.writeText(text),
  };
}

export function required(folder: Folder | undefined): Folder {
  if (folder) return folder;
  throw new Failure("not_found", "The folder of this view is not open.", "Open it and try again.");
}

/** A page draws these buttons, and names the one that was pressed by its place. */
export function nextStepTitles(): NextSteps {
  return Object.fromEntries(errorCodes.map((code) => [code, nextStepsFor(code).map(({ title }) => title)]));
}
