import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openWorkspace, type Workspace } from "forkpoint";
import { afterAll, afterEach, beforeAll, expect, inject, onTestFinished } from "vitest";
import { projectRoot } from "../../../scripts/bundle.ts";
import { launchBrowser } from "../../../scripts/editor/browser.ts";
import { isolatedEnvironment, openWindow, type Window } from "../../../scripts/editor/installation.ts";
import { writeSettings } from "../../../scripts/editor/profile.ts";
import { Workbench } from "../../../scripts/editor/workbench.ts";
import { writeInto } from "../../../scripts/files.ts";
import { stopHost } from "../../../server/client/attach.ts";
import { hasHistory } from "../../../server/client/locate.ts";
import { writeFiles } from "../../support/disk.ts";
import { type ScriptedModel, startModel } from "../../support/model.ts";
import { runCli, type Succeeding, succeeding } from "../../support/project.ts";

const installation = inject("installation");

/** A folder that a window can open, as the shell and other clients see it. */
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

  async close() {
    await this.#workspace?.close();
    await this.stopHost();
  }
}

export interface EditorOptions {
  files: Record<string, string>;
  /** They win over those that choose the scripted model. */
  settings?: Record<string, unknown>;
  /** Runs before the window opens. It may return the path to open in place of the folder. */
  prepare?: (folder: TestFolder, model: ScriptedModel) => Promise<string | void> | string | void;
}

/**
 * One window for all the tests of a file, on a new folder, with a scripted model and the Forkpoint side bar
 * open. A failed test leaves a screenshot in `test-results/`.
 */
export function useEditor({ files, settings, prepare }: EditorOptions) {
  const folder = new TestFolder(files);
  let path = folder.root;
  let window: Window | undefined;
  const editor = {
    folder,
    ui: undefined as unknown as Workbench,
    model: undefined as unknown as ScriptedModel,
    /** Waits until the window has followed the folder here, so it must have shown something else before. */
    untilOn: (thread: string) => expect.poll(() => editor.ui.statusText()).toBe(thread),
    /** Closes the window, and opens it again after `meanwhile`. */
    async restart(meanwhile?: () => unknown) {
      await window?.close();
      await meanwhile?.();
      ({ window, ui: editor.ui } = await open(path));
    },
    /** A second window on the same folder, for this test. */
    async openAnother() {
      const another = await open(path);
      onTestFinished(() => another.window.close());
      return another.ui;
    },
  };

  beforeAll(async () => {
    editor.model = await startModel({ key: "" });
    await folder.connect(editor.model.env);
    await writeSettings(installation.profile, {
      "forkpoint.baseUrl": editor.model.url,
      "forkpoint.model": "scripted",
      "files.autoSave": "off",
      // A closing palette hands the focus back to a webview by a message, which can come after the next picker has opened.
      "workbench.quickOpen.closeOnFocusLost": false,
      "workbench.reduceMotion": "on",
      ...settings,
    });
    path = (await prepare?.(folder, editor.model)) ?? folder.root;
    ({ window, ui: editor.ui } = await open(path));
  });

  afterEach(async ({ task }) => {
    if (task.result?.state !== "fail") return;
    const name = `failed-${task.name.replaceAll(/\W+/g, "-")}.png`;
    await editor.ui.page.screenshot({ path: join(projectRoot, "test-results", name) });
  });

  afterAll(async () => {
    await window?.close();
    await editor.model.close();
    await folder.close();
  });

  return editor;
}

/** Loading the editor is most of a window's cost, so one browser serves all files. It ends with this process. */
let browser: ReturnType<typeof launchBrowser> | undefined;

async function open(path: string) {
  const window = await openWindow(installation, path, () => (browser ??= launchBrowser()));
  const ui = new Workbench(window.page);
  await ui.ready();
  await ui.showSideBar();
  return { window, ui };
}
