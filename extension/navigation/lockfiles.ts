import { posix } from "node:path";
import * as vscode from "vscode";
import type { FileChange } from "../../server/protocol/snapshot.ts";
import type { Folder } from "../folders/folder.ts";
import { plain } from "../text.ts";

/** More lockfiles than this would bury every other notification. */
const MAX_OFFERS = 2;

const installCommands = new Map([
  ["package-lock.json", "npm install"],
  ["npm-shrinkwrap.json", "npm install"],
  ["pnpm-lock.yaml", "pnpm install"],
  ["yarn.lock", "yarn install"],
  ["bun.lock", "bun install"],
  ["bun.lockb", "bun install"],
  ["deno.lock", "deno install"],
  ["uv.lock", "uv sync"],
  ["poetry.lock", "poetry install"],
  ["pdm.lock", "pdm sync"],
  ["Pipfile.lock", "pipenv sync"],
  ["Gemfile.lock", "bundle install"],
  ["composer.lock", "composer install"],
  ["mix.lock", "mix deps.get"],
  ["Podfile.lock", "pod install"],
  ["Cargo.lock", "cargo fetch"],
  ["go.sum", "go mod download"],
  ["packages.lock.json", "dotnet restore"],
]);

/** Dependencies belong to the folder, so after a lockfile changes they may no longer match it. */
export function offerInstall(folder: Folder, changes: FileChange[]): void {
  const lockfiles = changes.flatMap(({ path, status }) => {
    const command = installCommands.get(posix.basename(path));
    return command && status !== "deleted" ? [{ path, command }] : [];
  });
  lockfiles.sort((a, b) => a.path.length - b.path.length);
  for (const { path, command } of lockfiles.slice(0, MAX_OFFERS)) {
    const message = plain(`${path} changed, so the installed dependencies may not match it.`);
    void vscode.window.showInformationMessage(message, `Run ${command}`).then((chosen) => {
      if (!chosen) return;
      const terminal = vscode.window.createTerminal({
        name: command,
        cwd: folder.uriOf(posix.dirname(path)),
      });
      terminal.show();
      terminal.sendText(command);
    });
  }
}
