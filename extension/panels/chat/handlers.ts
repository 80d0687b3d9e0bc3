import * as vscode from "vscode";
import { Failure } from "../../../server/protocol/errors.ts";
import type { Attached, ChatPage } from "../../../server/protocol/panels/chat.ts";
import { isPinned } from "../../../server/protocol/panels/chat-state.ts";
import type { TurnView } from "../../../server/protocol/turn-view.ts";
import { confirm } from "../../ask.ts";
import type { Folder } from "../../folders/folder.ts";
import { typedPath } from "../../folders/paths.ts";
import { hasModel } from "../../models/access.ts";
import { pickModel } from "../../models/pick.ts";
import { move } from "../../navigation/move.ts";
import type { Services } from "../../services.ts";
import { changeSettings } from "../../settings.ts";
import { commonHandlers, type Handlers, required } from "../bridge.ts";
import { findFiles } from "../find-files.ts";
import type { Presenter } from "./presenter.ts";
import { sendPrompt, untilStarted } from "./prompts.ts";

/** For a root's text box. */
export type Prompt = { folder: string; text: string } & Partial<Pick<TurnView, "attachments">>;

/** What the chat's buttons do. */
export function chatHandlers(
  services: Services,
  presenter: Presenter,
  setPrompt: (prompt: Prompt) => Promise<void>,
): Omit<Handlers<ChatPage>, "ready"> {
  const folder = (): Folder => required(presenter.folder);
  /** Stops a prompt whose turn has not begun, as during a slow first capture. */
  let starting: AbortController | undefined;

  async function branch(prompt: string | undefined, work: () => Promise<unknown>): Promise<boolean> {
    if (hasModel()) return untilStarted(folder(), prompt, work);
    throw new Failure("provider_failed", "No model is set up.", "Set one up, and try again.");
  }

  return {
    ...commonHandlers(services, () => presenter.folder),
    async send(params) {
      const target = required(services.folders.get(params.folder));
      starting = new AbortController();
      const options = { model: presenter.chosenModel, signal: starting.signal };
      const began = await sendPrompt(services, target, params, options).finally(() => (starting = undefined));
      // The page lets go of the prompt only when it has the turn to show in its place.
      await target.refresh();
      await presenter.refresh();
      return began;
    },
    async stop({ thread }) {
      if (starting) starting.abort();
      else await folder().call("cancel", { thread });
    },
    async retry({ thread }) {
      await branch(undefined, () => folder().call("retry", { thread, model: presenter.chosenModel }));
    },
    async rewind(params) {
      const target = folder();
      const rewound = await move(target, "rewind", params);
      if (rewound)
        await setPrompt({ folder: target.id, text: rewound.prompt, attachments: rewound.attachments });
    },
    async edit({ text, ...params }) {
      const target = folder();
      const from = target.status?.threadId;
      const began = await branch(text, () => move(target, "edit", { ...params, prompt: text }));
      await target.refresh();
      // The box that held the text went with the thread that the folder left.
      if (!began && target.status?.threadId !== from) await setPrompt({ folder: target.id, text });
      return began;
    },
    async regenerate(params) {
      await branch(undefined, () => move(folder(), "regenerate", params));
    },
    async regenerateWithModel(params) {
      const model = await pickModel(folder());
      if (model !== undefined)
        await branch(undefined, () => move(folder(), "regenerate", { ...params, model }));
    },
    async forkChatOnly({ thread, capture }) {
      await move(folder(), "fork", { from: capture, parent: thread, chatOnly: true });
    },
    answer: ({ question, approval }) => services.questions.answer(question, approval),
    chooseModel: () => chooseModel(presenter),
    mentions: ({ query }) => findMentions(folder(), query),
    showFrom: ({ turn }) => presenter.showFrom(turn),
    follow: () => services.selection.set(undefined),
    openFolder: async () => vscode.commands.executeCommand("workbench.action.files.openFolder"),
    manageTrust: async () => vscode.commands.executeCommand("workbench.trust.manage"),
  };
}

/** A thread keeps the model of its first turn, so after that another model means a fork. */
async function chooseModel(presenter: Presenter): Promise<void> {
  const { shown } = presenter;
  const folder = required(presenter.folder);
  const model = await pickModel(folder);
  if (model === undefined) return;
  if (!shown?.agent || !isPinned(shown)) {
    presenter.choose(model);
    // What is picked for a new task is also the default for the next.
    if (!shown?.thread.parent && !shown?.earlier) await changeSettings({ model });
    return;
  }
  if (model === shown.agent.model) return;
  const question = `Fork this thread to go on with ${model}?`;
  const detail = `"${shown.thread.name}" is pinned to ${shown.agent.model}. A fork keeps its files and conversation.`;
  if (!(await confirm(question, detail, "Fork"))) return;
  await move(folder, "fork", { from: shown.away ? shown.thread.id : undefined, model });
}

/** What an `@` could stand for: the selection, then files. */
export async function findMentions(folder: Folder, query: string): Promise<Attached[]> {
  const editor = vscode.window.activeTextEditor;
  const selection = editor && "selection".startsWith(query.toLowerCase()) && selectionOf(folder, editor);
  const files = (await findFiles(folder, typedPath(query))).map((path) => ({ path }));
  return selection ? [selection, ...files] : files;
}

export function selectionOf(
  folder: Folder,
  { document, selection }: vscode.TextEditor,
): Attached | undefined {
  const path = folder.pathOf(document.uri);
  if (path === undefined || selection.isEmpty) return undefined;
  const { start, end } = selection;
  // A selection of whole lines ends at the start of the next.
  const last = end.character === 0 ? end.line : end.line + 1;
  return { path, selected: { start: start.line + 1, end: last, text: document.getText(selection) } };
}

/** What went with a rewound prompt, for its next sending. The folder is back at the lines that were selected. */
export async function attachAgain(
  folder: Folder,
  { prompt, attachments }: Pick<TurnView, "prompt" | "attachments">,
): Promise<Attached[]> {
  const picked = attachments.filter(
    ({ path, lines }) => lines ?? ![`@${path}`, `@"${path}"`].some((mention) => prompt.includes(mention)),
  );
  return Promise.all(
    picked.map(async ({ path, lines }) => {
      if (!lines) return { path };
      try {
        const document = await vscode.workspace.openTextDocument(folder.uriOf(path));
        const text = document.getText(new vscode.Range(lines.start - 1, 0, lines.end, 0));
        return { path, selected: { ...lines, text } };
      } catch {
        // The file is gone. Its name stays, and sending it says so.
        return { path };
      }
    }),
  );
}
