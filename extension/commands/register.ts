/** Commands: each gets its target from a row, a page or the palette, and reports its failure. */

import * as vscode from "vscode";
import { toErrorValue } from "../../server/protocol/errors.ts";
import { targetOfCaptured } from "../diffs/captured-files.ts";
import { noFolder, restrictedMode, showError } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import type { Target } from "../folders/selection.ts";
import { offer } from "../notifications.ts";
import type { Services } from "../services.ts";

/** A {@link Target} with its folder looked up. From the palette, it has only the active folder. */
export interface Invocation extends Omit<Target, "folder"> {
  folder: Folder;
  services: Services;
  /** The two sides of a diff. */
  from?: string;
  to?: string;
  note?: string;
  /** The files to restore, where there are several. */
  paths?: string[];
  hunks?: string[];
  /** The entry of the operation log that an Undo button was made for. */
  operation?: string;
}

/** Commands by their id after `forkpoint.`. */
export type Commands = Record<string, (invocation: Invocation) => unknown>;

/** Registers commands that act on a folder. Each takes a target, a file's URI, a thread's name, or nothing. */
export function registerCommands(services: Services, commands: Commands): vscode.Disposable[] {
  return Object.entries(commands).map(([name, run]) =>
    registerCommand(services, name, (argument: unknown) => run(invocationOf(services, argument))),
  );
}

/** Registers a command whose failures are logged and shown with their next step. */
export function registerCommand<Argument>(
  { context, folders, log }: Services,
  name: string,
  run: (argument: Argument) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(`forkpoint.${name}`, async (...given: [Argument]) => {
    const [argument] = given;
    // The editor passes `undefined` for a row that it no longer knows. The command must not take another.
    if (given.length > 0 && argument === undefined && isRowCommand(context, name))
      return offer("warning", "That row changed as you clicked it, so nothing was done. Click it again.");
    try {
      return await run(argument);
    } catch (error) {
      const { code, message } = toErrorValue(error);
      log.error(`${name}: ${code}`, code === "internal" ? error : message);
      showError(error, folders.get((argument as Partial<Target> | undefined)?.folder) ?? folders.active);
      return undefined;
    }
  });
}

/** Sets a key that the `when` clauses of `package.json` read. */
export function setContext(name: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `forkpoint.${name}`, value);
}

/** A view's title bar passes `undefined` too, whenever no row has the focus. */
function isRowCommand({ extension }: vscode.ExtensionContext, name: string): boolean {
  const { contributes } = extension.packageJSON as {
    contributes: { menus: Record<string, { command: string }[]> };
  };
  const isIn = (menu: string): boolean =>
    contributes.menus[menu]?.some(({ command }) => command === `forkpoint.${name}`) ?? false;
  return isIn("view/item/context") && !isIn("view/title");
}

function invocationOf(services: Services, argument: unknown): Invocation {
  const { folder: id, ...rest } = targetOf(services, argument);
  const folder = id === undefined ? services.folders.active : services.folders.get(id);
  if (folder) return { ...rest, folder, services };
  throw vscode.workspace.isTrusted ? noFolder() : restrictedMode();
}

function targetOf({ folders }: Services, argument: unknown): Partial<Target> {
  if (typeof argument === "string") return { thread: argument };
  if (!(argument instanceof vscode.Uri)) return argument ?? {};
  const captured = targetOfCaptured(argument);
  if (captured) return captured;
  const folder = folders.holding(argument);
  return { folder: folder?.id, path: folder?.pathOf(argument) };
}
