/** Where the chat shows: in its view, and in an editor tab. */
import * as vscode from "vscode";
import type { Question } from "../../../server/protocol/caller.ts";
import { Failure } from "../../../server/protocol/errors.ts";
import type { ChatPage } from "../../../server/protocol/panels/chat.ts";
import type { ChatUpdate } from "../../../server/protocol/panels/chat-state.ts";
import { count } from "../../../server/protocol/phrases.ts";
import { registerCommand } from "../../commands/register.ts";
import { type Notice, takeNotices } from "../../notifications.ts";
import type { Services } from "../../services.ts";
import { plain } from "../../text.ts";
import { Bridge, openTab, required, tabIcon } from "../bridge.ts";
import { attachAgain, chatHandlers, type Prompt, selectionOf } from "./handlers.ts";
import { Presenter } from "./presenter.ts";

const VIEW = "forkpoint.chat";
const TAB = "forkpoint.chatTab";

export function registerChat(services: Services): vscode.Disposable[] {
  const { folders, selection, questions } = services;
  const chat = new Chat(services);
  return [
    // The page is kept while hidden, so that it comes back at once and where it was scrolled to.
    vscode.window.registerWebviewViewProvider(
      VIEW,
      { resolveWebviewView: (view) => chat.adoptView(view) },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.window.registerWebviewPanelSerializer(TAB, {
      deserializeWebviewPanel: async (panel) => chat.adoptTab(panel),
    }),
    folders.onDidChange(() => chat.refresh()),
    selection.onDidChange(() => chat.refresh()),
    services.pending.onDidChangeList(() => chat.refresh()),
    questions.onDidChange(() => chat.showQuestions()),
    questions.onDidAsk((question) => chat.pointOut(question)),
    folders.onTurn(({ folder, event }) =>
      chat.pages.forEach(({ presenter }) => presenter.pass(folder, event)),
    ),
    takeNotices((folder, notice) => chat.tell(folder, notice)),
    registerCommand(services, "showChat", () => chat.show()),
    registerCommand(services, "openChatInEditor", () => chat.openTab()),
    registerCommand(services, "setPrompt", chat.setPrompt),
    registerCommand(services, "addToChat", (uri: unknown) => chat.attach(uri)),
  ];
}

/** The first time that the Threads view shows in a workspace, the chat opens beside it. After that the layout is the person's. */
export async function introduceChat({ context: { globalState, workspaceState } }: Services): Promise<void> {
  if (workspaceState.get("chatIntroduced")) return;
  await workspaceState.update("chatIntroduced", true);
  // Before 1.106 an extension has no place in the secondary side bar, and the editor puts such a view in the Explorer.
  if (/^1\.10[45]\./.test(vscode.version) && !globalState.get("chatPlaced")) {
    await globalState.update("chatPlaced", true);
    await vscode.commands.executeCommand("vscode.moveViews", {
      viewIds: [VIEW],
      destinationId: "workbench.view.extension.forkpoint",
    });
  }
  await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
}

/** One place for the chat's page, which can close and open again. */
class Page<Host extends vscode.WebviewView | vscode.WebviewPanel> {
  readonly presenter: Presenter;
  host: Host | undefined;
  /** Set once the page has loaded. */
  #bridge: Bridge<ChatPage> | undefined;
  /** What is for the text box of a page that has not loaded yet. */
  readonly #undelivered: ChatUpdate[] = [];

  constructor(private readonly services: Services) {
    this.presenter = new Presenter(services, (update) => this.#bridge?.update(update));
  }

  load(host: Host, setPrompt: (prompt: Prompt) => Promise<void>): void {
    const ready = async (): Promise<void> => {
      this.#bridge = bridge;
      await this.presenter.restart();
      for (const update of this.#undelivered.splice(0)) bridge.update(update);
    };
    const handlers = { ...chatHandlers(this.services, this.presenter, setPrompt), ready };
    const bridge = new Bridge<ChatPage>(this.services, host.webview, { name: "chat", handlers });
    this.host = host;
    host.onDidDispose(() => {
      bridge.dispose();
      if (this.host === host) this.host = this.#bridge = undefined;
    });
  }

  refresh(): void {
    // A hidden page still has to hear that a turn is over: a prompt may be waiting for that.
    if (this.#bridge && (this.host?.visible || this.presenter.shown?.thread.running))
      void this.presenter.refresh();
  }

  deliver(update: ChatUpdate): void {
    if (this.#bridge) this.#bridge.update(update);
    else this.#undelivered.push(update);
  }
}

class Chat {
  readonly #view: Page<vscode.WebviewView>;
  readonly #tab: Page<vscode.WebviewPanel>;

  constructor(private readonly services: Services) {
    this.#view = new Page(services);
    this.#tab = new Page(services);
  }

  get pages(): Page<vscode.WebviewView | vscode.WebviewPanel>[] {
    return [this.#view, this.#tab];
  }

  adoptView(view: vscode.WebviewView): void {
    this.#view.load(view, (prompt) => this.setPrompt(prompt, this.#view));
    view.onDidChangeVisibility(() => this.refresh());
    this.showQuestions();
  }

  adoptTab(panel: vscode.WebviewPanel): void {
    panel.iconPath = tabIcon(this.services);
    this.#tab.load(panel, this.setPrompt);
    panel.onDidChangeViewState(() => this.refresh());
  }

  openTab(): void {
    if (this.#tab.host) this.#tab.host.reveal();
    else this.adoptTab(openTab(TAB, "Chat"));
  }

  /** Whoever keeps the tab open means that. */
  async show(): Promise<void> {
    if (this.#tab.host) this.#tab.host.reveal();
    else await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  refresh(): void {
    this.services.questions.dropOrphans();
    for (const page of this.pages) page.refresh();
  }

  readonly setPrompt = async (
    { folder, text, attachments = [] }: Prompt,
    page?: Page<vscode.WebviewView>,
  ): Promise<void> => {
    const attached = await attachAgain(required(this.services.folders.get(folder)), {
      prompt: text,
      attachments,
    });
    await this.#deliver({ type: "draft", folder, text, attached }, page);
  };

  /** Adds a file, or the selected lines of the open one, to the prompt. */
  async attach(given: unknown): Promise<void> {
    const { folders } = this.services;
    const editor = vscode.window.activeTextEditor;
    const uri = given instanceof vscode.Uri ? given : editor?.document.uri;
    const folder = uri && folders.holding(uri);
    const path = uri && folder?.pathOf(uri);
    if (!folder || path === undefined) {
      throw new Failure("not_found", "No file of the workspace is open.", "Open one and try again.");
    }
    const selection = editor && selectionOf(folder, editor);
    await this.#deliver({
      type: "draft",
      folder: folder.id,
      text: "",
      attached: [selection?.path === path ? selection : { path }],
    });
  }

  tell(folder: string, notice: Notice): boolean {
    const inSight = this.pages.filter(
      ({ host, presenter }) => host?.visible && presenter.folder?.id === folder,
    );
    for (const { presenter } of inSight) presenter.tell(notice);
    return inSight.length > 0;
  }

  showQuestions(): void {
    const [{ size }, { host }] = [this.services.questions, this.#view];
    if (host) host.badge = { value: size, tooltip: size > 0 ? `${count(size, "question")} to answer` : "" };
    this.refresh();
  }

  /** A question in a chat that is out of sight would hold up the turn unnoticed. */
  pointOut({ id, title: asked }: Question): void {
    if (this.pages.some(({ host }) => host?.visible)) return;
    // Of all notifications, only one of progress can be taken away once it is out of date.
    const title = `The agent waits for an answer: ${plain(asked)} [Show Chat](command:forkpoint.showChat)`;
    const location = vscode.ProgressLocation.Notification;
    void vscode.window.withProgress({ title, location }, () => this.services.questions.settled(id));
  }

  async #deliver(
    update: Extract<ChatUpdate, { type: "draft" }>,
    page?: Page<vscode.WebviewView>,
  ): Promise<void> {
    this.services.folders.activate(update.folder);
    await (page ? vscode.commands.executeCommand(`${VIEW}.focus`) : this.show());
    (page ?? (this.#tab.host ? this.#tab : this.#view)).deliver(update);
  }
}
