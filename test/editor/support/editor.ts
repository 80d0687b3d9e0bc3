import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openWorkspace, type Workspace } from "forkpoint";
import { expect, inject, onTestFinished } from "vitest";
import { projectRoot } from "../../../scripts/bundle.ts";
import { launchBrowser } from "../../../scripts/editor/browser.ts";
import { isolatedEnvironment, openWindow } from "../../../scripts/editor/installation.ts";
import { writeSettings } from "../../../scripts/editor/profile.ts";
import { Workbench } from "../../../scripts/editor/workbench.ts";
import { writeInto } from "../../../scripts/files.ts";
import { stopHost } from "../../../server/client/attach.ts";
import { hasHistory } from "../../../server/client/locate.ts";
import { writeFiles } from "../../support/disk.ts";
import { type ScriptedModel, startModel } from "../../support/model.ts";
import { runCli, type Succeeding, succeeding } from "../../support/project.ts";
import { chatOf } from "./chat.ts";

const installation = inject("installation");

/** A folder that a window can open, as the shell and other clients see it. Its host ends with the test. */
export class TestFolder {
  readonly root: string;
  /** The library, once it is connected. A failure fails the test. */
  ok!: Succeeding;
  #workspace?: Workspace;
  readonly #env = { ...process.env, ...isolatedEnvironment(installation.profile) };

  constructor(files: Record<string, string>, name = "project") {
    this.root = join(mkdtempSync(join(installation.profile.root, "folder-")), name);
    mkdirSync(this.root);
    writeFiles(this.root, files);
    onTestFinished(async () => {
      await this.#workspace?.close();
      await this.stopHost();
    });
  }

  /** Makes the test another client of the window's host. That starts no host, and makes no store. */
  async connect(env: Record<string, string> = {}) {
    this.#workspace = await openWorkspace(this.root, { env: { ...this.#env, ...env } });
    this.ok = succeeding(this.#workspace);
  }

  write(path: string, text: string | Buffer) {
    writeInto(this.root, path, text);
  }

  /** Undefined when the file is not there. */
  read(path: string) {
    return existsSync(join(this.root, path)) ? readFileSync(join(this.root, path), "utf8") : undefined;
  }

  hasStore() {
    return hasHistory(this.root, this.#env);
  }

  git(...words: string[]) {
    const identity = [
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.com",
      "-c",
      "commit.gpgSign=false",
    ];
    return execFileSync("git", [...identity, ...words], { cwd: this.root, encoding: "utf8", stdio: "pipe" });
  }

  /** Makes it a repository with its files committed on `trunk`. */
  commitAll() {
    this.git("init", "-b", "trunk");
    this.git("config", "user.name", "Test");
    this.git("config", "user.email", "test@example.com");
    this.git("add", ".");
    this.git("commit", "-m", "Begin");
  }

  /** A file's text as a thread or a capture holds it. */
  async captured(target: string, path: string) {
    return Buffer.from((await this.ok.file({ target, path })).base64, "base64").toString();
  }

  cli(words: string[], input?: string) {
    return runCli(words, { cwd: this.root, env: this.#env, input });
  }

  /** False when no host was running. The next operation starts a new one. */
  stopHost() {
    return stopHost(this.root, this.#env);
  }
}

export interface EditorOptions {
  files?: Record<string, string>;
  /** They win over those that choose the scripted model. */
  settings?: Record<string, unknown>;
  /** Runs before the window opens. It may return the path to open in place of the folder. */
  prepare?: (folder: TestFolder, model: ScriptedModel) => Promise<string | void> | string | void;
}

/** For `prepare`: gives the folder a history, with the thread `main`. */
export async function captureOnce(folder: TestFolder) {
  await folder.ok.capture();
}

export type Editor = Awaited<ReturnType<typeof openEditor>>;

/**
 * A window with the Forkpoint side bar open, for one test. The folder, its host, the scripted model and what the
 * editor remembers are new too, and all end with the test. A failed test leaves a screenshot in `test-results/`.
 */
export async function openEditor({ files = { "a.txt": "a\n" }, settings, prepare }: EditorOptions = {}) {
  const model = await startModel({ key: "" });
  onTestFinished(async () => {
    await model.close();
    expect(model.rejected).toEqual([]);
  });
  const folder = new TestFolder(files);
  await folder.connect(model.env);
  await resetProfile({
    "forkpoint.baseUrl": model.url,
    "forkpoint.model": "scripted",
    // A closing palette hands the focus back to a webview by a message, which can come after the next picker has opened.
    "workbench.quickOpen.closeOnFocusLost": false,
    "workbench.reduceMotion": "on",
    ...settings,
  });
  const path = (await prepare?.(folder, model)) ?? folder.root;
  let window = await open(path);
  await window.ui.showSideBar();

  const editor = {
    folder,
    model,
    ui: window.ui,
    chat: chatOf(window.ui),
    /** Waits until the window has followed the folder here, so it must have shown something else before. */
    untilOn: (thread: string) => expect.poll(() => editor.ui.statusText()).toBe(thread),
    /** Closes the window, and opens it again after `meanwhile`. That replaces `ui` and `chat`. */
    async restart(meanwhile?: () => unknown) {
      await window.close();
      await meanwhile?.();
      window = await open(path);
      await window.ui.showSideBar();
      Object.assign(editor, { ui: window.ui, chat: chatOf(window.ui) });
    },
    /** A second window. On the same folder, it has a chat only if the first has saved its layout by then. */
    openAnother: async (other = path) => (await open(other)).ui,
  };
  return editor;
}

/** Puts the profile back to these settings alone. A served editor keeps the rest in the browser, which a closing tab clears. */
export async function resetProfile(settings: Record<string, unknown>) {
  const { profile } = installation;
  const { CLAUDE_CONFIG_DIR } = isolatedEnvironment(profile);
  for (const path of [CLAUDE_CONFIG_DIR, join(profile.userData, "User/globalStorage")])
    rmSync(path, { recursive: true, force: true });
  await writeSettings(profile, { "files.autoSave": "off", ...settings });
}

/** Loading the editor is most of a window's cost, so one browser serves all tests. It ends with this process. */
let browser: ReturnType<typeof launchBrowser> | undefined;

async function open(path: string) {
  const window = await openWindow(installation, path, () => (browser ??= launchBrowser()));
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= window.close());
  onTestFinished(async ({ task }) => {
    const name = `failed-${task.name.replaceAll(/\W+/g, "-")}.png`;
    try {
      if (task.result?.state === "fail" && !closing)
        await window.page.screenshot({ path: join(projectRoot, "test-results", name) });
    } finally {
      await close();
    }
  });
  const ui = new Workbench(window.page);
  await ui.ready();
  if (path.endsWith(".code-workspace")) await untilRootsAreRead(ui);
  await ui.showThreads();
  return { ui, close };
}

/** About one served window in eight misses its workspace file, so that even the Explorer is empty until a reload. */
async function untilRootsAreRead(ui: Workbench) {
  const root = ui.page.locator(".explorer-folders-view .monaco-list-row").first();
  for (let reloads = 0; ; reloads++) {
    if (
      await root.waitFor({ timeout: 10_000 }).then(
        () => true,
        () => false,
      )
    )
      return;
    expect(reloads, "The editor never read its workspace file.").toBeLessThan(3);
    await ui.reload();
  }
}
