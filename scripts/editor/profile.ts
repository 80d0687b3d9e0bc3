import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";

/** An editor's settings, extensions and stores, kept apart from the user's own. */
export interface Profile {
  root: string;
  userData: string;
  extensions: string;
  /** For `FORKPOINT_HOME`. */
  home: string;
}

export function profileAt(root: string): Profile {
  return {
    root,
    userData: join(root, "data"),
    extensions: join(root, "extensions"),
    home: join(root, "home"),
  };
}

export function profileArguments({ userData, extensions }: Profile): string[] {
  return ["--user-data-dir", userData, "--extensions-dir", extensions];
}

/** Replaces the profile's settings. A served editor reads the machine's settings from a file of their own. */
export async function writeSettings({ userData }: Profile, settings: Record<string, unknown>): Promise<void> {
  const text = JSON.stringify({ ...quietSettings, ...settings }, null, 2);
  for (const scope of ["User", "Machine"]) {
    await mkdir(join(userData, scope), { recursive: true });
    await writeFile(join(userData, scope, "settings.json"), text);
  }
}

/** The first of these programs that is on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  const directories = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  return names
    .flatMap((name) => directories.flatMap((path) => endings.map((ending) => join(path, name + ending))))
    .find((path) => existsSync(path));
}

/** An editor that shows Forkpoint and little else, and calls no service. */
const quietSettings = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "extensions.webWorker": false,
  "files.simpleDialog.enable": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "security.workspace.trust.enabled": false,
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "update.mode": "none",
  "window.commandCenter": true,
  "window.dialogStyle": "custom",
  "window.menuStyle": "custom",
  "window.titleBarStyle": "custom",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};
