import * as vscode from "vscode";
import { pick } from "../ask.ts";

interface Manifest {
  contributes: { commands: { command: string; title: string; category?: string }[] };
}

/** The palette shows few commands unasked. This lists them all. */
export async function allCommands({ extension }: vscode.ExtensionContext): Promise<void> {
  const { commands } = (extension.packageJSON as Manifest).contributes;
  const offered = commands.filter(({ command }) => !/\.(allCommands|(save|cancel)NoteEdit)$/.test(command));
  const command = await pick(
    offered.map(({ command: value, title }) => ({ label: title, value })),
    { title: "All Commands" },
  );
  if (command) await vscode.commands.executeCommand(command);
}
