import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import { _electron, type BrowserContext, type Page } from "playwright-core";
import { messageOf } from "../../server/protocol/errors.ts";
import { launchBrowser, openTab, windowSize } from "./browser.ts";
import { type BuiltIns, startCodeServer } from "./code-server.ts";
import { type Profile, profileArguments, writeSettings } from "./profile.ts";

/** A real VS Code with the VSIX installed, for a program to drive. It is plain data, so tests can share it. */
export type Installation = { profile: Profile } & (
  | { kind: "desktop"; executable: string }
  | { kind: "served"; url: string }
);

export interface Window {
  page: Page;
  close(): Promise<void>;
}

/** Desktop VS Code where there is a screen and it can be downloaded, and else code-server. */
export async function install(
  profile: Profile,
  vsix: string,
  builtIns: BuiltIns = "all",
): Promise<{ installation: Installation; stop: () => Promise<void> }> {
  await writeSettings(profile, {});
  const executable = await downloadDesktop();
  if (executable) {
    await installOnDesktop(resolveCliPathFromVSCodeExecutablePath(executable), profile, vsix);
    return { installation: { kind: "desktop", executable, profile }, stop: async () => {} };
  }
  const env = isolatedEnvironment(profile);
  const server = await startCodeServer({ profile, vsix, auth: "none", env, builtIns });
  return { installation: { kind: "served", url: server.url, profile }, stop: () => server.stop() };
}

/** Opens a folder or a `.code-workspace` file in a window of its own. `shared` gives a browser that outlives it. */
export async function openWindow(
  installation: Installation,
  path: string,
  shared?: () => Promise<BrowserContext>,
): Promise<Window> {
  if (installation.kind === "desktop") {
    const { executable, profile } = installation;
    const application = await _electron.launch({
      executablePath: executable,
      args: [...profileArguments(profile), "--no-sandbox", "--password-store=basic", "--skip-welcome", path],
      env: { ...(process.env as Record<string, string>), ...isolatedEnvironment(profile) },
    });
    const page = await application.firstWindow();
    await page.setViewportSize(windowSize);
    return { page, close: () => application.close() };
  }
  const address = addressOf(installation.url, path);
  if (shared) return openTab(await shared(), address);
  const browser = await launchBrowser();
  const tab = await openTab(browser, address);
  return { page: tab.page, close: () => tab.close().finally(() => browser.close()) };
}

export function addressOf(url: string, path: string): string {
  return `${url}/?${path.endsWith(".code-workspace") ? "workspace" : "folder"}=${encodeURIComponent(path)}`;
}

export function installOnDesktop(command: string, profile: Profile, vsix: string): Promise<void> {
  return runDesktopCommand(command, profile, ["--install-extension", vsix, "--force"], {});
}

export async function runDesktopCommand(
  command: string,
  profile: Profile,
  words: string[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  // On Windows the command is a batch file, which only a shell can start.
  const shell = process.platform === "win32";
  const quote = (word: string): string => (shell ? `"${word}"` : word);
  const child = spawn(quote(command), [...profileArguments(profile), ...words].map(quote), {
    env: { ...process.env, ...env },
    stdio: "inherit",
    shell,
  });
  const [status] = await once(child, "exit");
  if (status !== 0) throw new Error(`${command} failed. Its own message is above.`);
}

/** Not the user's stores, provider or agent settings. */
export function isolatedEnvironment({ root, home }: Profile): Record<string, string> {
  return {
    FORKPOINT_HOME: home,
    CLAUDE_CONFIG_DIR: join(root, "claude"),
    OPENAI_API_KEY: "",
    OPENAI_BASE_URL: "",
    FORKPOINT_MODEL: "",
    NODE_EXTRA_CA_CERTS: "",
  };
}

async function downloadDesktop(): Promise<string | undefined> {
  const { DISPLAY, WAYLAND_DISPLAY, FORKPOINT_TEST_EDITOR } = process.env;
  const hasScreen = process.platform !== "linux" || DISPLAY || WAYLAND_DISPLAY;
  if (!hasScreen || FORKPOINT_TEST_EDITOR === "code-server") return undefined;
  try {
    return await downloadAndUnzipVSCode();
  } catch (error) {
    console.warn(`Desktop VS Code could not be downloaded (${messageOf(error)}), so code-server is used.`);
    return undefined;
  }
}
