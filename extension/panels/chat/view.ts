/** The extension's half of the chat: it feeds the page, and acts on its clicks. */
import * as vscode from "vscode";
import type { Question } from "../../../server/protocol/caller.ts";
import { Failure } from "../../../server/protocol/errors.ts";
import type { ChatPage } from "../../../server/protocol/panels/chat.ts";
import type { ChatUpdate } from "../../../server/protocol/panels/chat-state.ts";
import { count } from "../../../server/protocol/phrases.ts";
import { registerCommand } from "../../commands/register.ts";
import type { Services } from "../../services.ts";
import { plain } from "../../text.ts";
import { Bridge, required } from "../bridge.ts";
import { attachAgain, chatHandlers, type Prompt, selectionOf } from "./handlers.ts";
import { Presenter } from "./presenter.ts";

export function registerChat(services: Services): vscode.Disposable[] {
  const { folders, selection, questions } = services;
  const chat = new ChatView(services);
  return [
    // The page is kept while hidden, so that it comes back at once and where it was scrolled to.
    vscode.window.registerWebviewViewProvider("forkpoint.chat", chat, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    folders.onDidChange(() => chat.refresh()),
    selection.onDidChange(() => chat.refresh()),
    services.pending.onDidChangeList(() => chat.refresh()),
    questions.onDidChange(() => chat.showQuestions()),
    questions.onDidAsk((question) => chat.pointOut(question)),
    folders.onTurn(({ folder, event }) => chat.presenter.pass(folder, event)),
    registerCommand(services, "setPrompt", chat.setPrompt),
    registerCommand(services, "addToChat", (uri: unknown) => chat.attach(uri)),
  ];
}

class ChatView implements vscode.WebviewViewProvider {
  readonly presenter: Presenter;
  #view: vscode.WebviewView | undefined;
  /** Set once the page has loaded. */
  #bridge: Bridge<ChatPage> | undefined;
  /** What is for the text box of a page that has not loaded yet. */
  readonly #undelivered: ChatUpdate[] = [];

  constructor(private readonly services: Services) {
    this.presenter = new Presenter(services, (update) => this.#bridge?.update(update));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const ready = async (): Promise<void> => {
      this.#bridge = bridge;
      await this.presenter.restart();
      for (const update of this.#undelivered.splice(0)) bridge.update(update);
    };
    const handlers = {
      ...chatHandlers(this.services, this.presenter, this.setPrompt),
      ready,
    };
    const bridge = new Bridge<ChatPage>(this.services, view.webview, {
      name: "chat",
      handlers,
    });
    this.#view = view;
    this.showQuestions();
    view.onDidChangeVisibility(() => this.refresh());
    view.onDidDispose(() => {
      bridge.dispose();
      if (this.#view === view) this.#view = this.#bridge = undefined;
    });
  }

  refresh(): void {
    this.services.questions.dropOrphans();
    // A hidden page still has to hear that a turn is over: a prompt may be waiting for that.
    const isWanted = this.#view?.visible || this.presenter.shown?.thread.running;
    if (this.#bridge && isWanted) void this.presenter.refresh();
  }

  readonly setPrompt = async ({ folder, text, attachments = [] }: Prompt): Promise<void> => {
    const attached = await attachAgain(required(this.services.folders.get(folder)), {
      prompt: text,
      attachments,
    });
    await this.#deliver({ type: "draft", folder, text, attached });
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

  showQuestions(): void {
    const { size } = this.services.questions;
    if (this.#view)
      this.#view.badge = { value: size, tooltip: size > 0 ? `${count(size, "question")} to answer` : "" };
    this.refresh();
  }

  /** A question in a chat that is out of sight would hold up the turn unnoticed. */
  pointOut({ id, title: asked }: Question): void {
    if (this.#view?.visible) return;
    // Of all notifications, only one of progress can be taken away once it is out of date.
    const title = `The agent waits for an answer: ${plain(asked)} [Show Chat](command:forkpoint.chat.focus)`;
    const location = vscode.ProgressLocation.Notification;
    void vscode.window.withProgress({ title, location }, () => this.services.questions.settled(id));
  }

  async #deliver(update: Extract<ChatUpdate, { type: "draft" }>): Promise<void> {
    this.services.folders.activate(update.folder);
    await vscode.commands.executeCommand("forkpoint.chat.focus");
    if (this.#bridge) this.#bridge.update(update);
    else this.#undelivered.push(update);
  }
}
