/** Hosts the pages of `webview/`, and answers their requests. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { errorCodes, Failure, toResult, unwrap } from "../../server/protocol/errors.ts";
import type {
  Answer,
  CommonPage,
  NextSteps,
  Page,
  RequestName,
  RequestParams,
  ToPage,
} from "../../server/protocol/panels/bridge.ts";
import type { PageName } from "../../server/protocol/panels/schemas.ts";
import { coalesced } from "../coalesced.ts";
import { nextStepsFor } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import type { Services } from "../services.ts";

export type Handlers<P extends Page> = {
  [Name in RequestName<P>]: (params: RequestParams<P, Name>) => Answer<P, Name> | Promise<Answer<P, Name>>;
};

export interface PageDefinition<P extends Page> {
  /** Names its script, its style sheet and its requests. */
  name: PageName;
  handlers: Handlers<P>;
}

/** Loads a page into a webview, and serves those of its requests that pass their schema. */
export class Bridge<P extends Page> implements vscode.Disposable {
  disposed = false;
  readonly #listener: vscode.Disposable;

  constructor(
    private readonly services: Services,
    private readonly webview: vscode.Webview,
    private readonly page: PageDefinition<P>,
  ) {
    const assets = vscode.Uri.joinPath(services.context.extensionUri, "dist", "webview");
    this.#listener = webview.onDidReceiveMessage((message: unknown) => this.#serve(message));
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    webview.html = documentOf(webview, vscode.Uri.joinPath(assets, page.name));
  }

  update(update: P["update"]): void {
    this.#post({ update });
  }

  dispose(): void {
    this.disposed = true;
    this.#listener.dispose();
  }

  async #serve(message: unknown): Promise<void> {
    const { log } = this.services;
    const { readRequest } = await import("../../server/protocol/panels/schemas.ts");
    const request = readRequest(this.page.name, message);
    if (!request) return log.warn(`The ${this.page.name} view sent a malformed message.`);
    const { id, name, params } = request;
    const result = await toResult(() => this.page.handlers[name as RequestName<P>](unwrap(params) as never));
    if (!result.ok) log.error(`${this.page.name} ${name}: ${result.error.code}`, result.error.message);
    this.#post({ id, result });
  }

  #post(message: ToPage<P["update"]>): void {
    if (!this.disposed) void this.webview.postMessage(message);
  }
}

/** Nothing loads but the page's own script, style sheet and icon font. */
function documentOf(webview: vscode.Webview, bundle: vscode.Uri): string {
  const nonce = randomUUID();
  const address = webview.asWebviewUri(bundle).toString();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${address}.css">
</head>
<body><script nonce="${nonce}" src="${address}.js"></script></body>
</html>`;
}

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
      await vscode.commands.executeCommand("forkpoint.showChat");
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

/** Running turns change history many times a second, and a tab reads much of it. */
const REST_MS = 300;

export function openTab(viewType: string, title: string): vscode.WebviewPanel {
  return vscode.window.createWebviewPanel(viewType, title, vscode.ViewColumn.Active, {
    retainContextWhenHidden: true,
  });
}

export function tabIcon({ context }: Services): vscode.Uri {
  return vscode.Uri.joinPath(context.extensionUri, "media", "icon.png");
}

/**
 * Calls `read` when the folder changes while the tab is in view, and when it comes back into view. Reads never
 * overlap. The function that is returned asks for one more.
 */
export function keepFresh(
  { folders }: Services,
  panel: vscode.WebviewPanel,
  folderId: string,
  read: () => Promise<void>,
): () => void {
  const readAndRest = coalesced(async () => {
    if (!closed) await read();
    await sleep(REST_MS);
  });
  const refresh = (): void => void readAndRest();
  let closed = false;
  let wasVisible = panel.visible;

  const changes = folders.onDidChange((folder) => {
    if (panel.visible && (folder === undefined || folder.id === folderId)) refresh();
  });
  panel.onDidChangeViewState(() => {
    if (panel.visible && !wasVisible) refresh();
    wasVisible = panel.visible;
  });
  panel.onDidDispose(() => {
    closed = true;
    changes.dispose();
  });
  return refresh;
}
