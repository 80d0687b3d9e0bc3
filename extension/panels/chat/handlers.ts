import * as vscode from "vscode";
import { Failure } from "../../../server/protocol/errors.ts";
import { OWN_AGENT } from "../../../server/protocol/hosted-agents.ts";
import type { Attached, ChatPage } from "../../../server/protocol/panels/chat.ts";
import type { TurnView } from "../../../server/protocol/turn-view.ts";
import { pickModelOf } from "../../agents/pick.ts";
import type { Folder } from "../../folders/folder.ts";
import { typedPath } from "../../folders/paths.ts";
import { hasModel } from "../../models/access.ts";
import { chooseEffort } from "../../models/pick.ts";
import { move } from "../../navigation/move.ts";
import type { Services } from "../../services.ts";
import { tick } from "../../walkthrough.ts";
import { commonHandlers, type Handlers, required } from "../bridge.ts";
import { findFiles } from "../find-files.ts";
import { chooseAgent, chooseModel, chooseOption } from "./choices.ts";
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

  async function branch(
    agent: string | undefined,
    work: (request: string) => Promise<unknown>,
  ): Promise<boolean> {
    if ((agent ?? OWN_AGENT) !== OWN_AGENT || hasModel()) return untilStarted(folder(), work);
    throw new Failure("provider_failed", "No model is set up.", "Set one up, and try again.");
  }

  return {
    ...commonHandlers(services, () => presenter.folder),
    async send(params) {
      const target = required(services.folders.get(params.folder));
      starting = new AbortController();
      const options = { ...presenter.choice, signal: starting.signal };
      const began = await sendPrompt(services, target, params, options).finally(() => (starting = undefined));
      if (began) tick("agent");
      // From here on the thread itself has its agent, and the agent may change its own mode.
      if (began && options.agent !== undefined) presenter.choose(undefined);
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
      const { choice } = presenter;
      await branch(choice.agent, (request) => folder().call("retry", { thread, ...choice, request }));
    },
    async rewind({ thread, turn, chatOnly }) {
      const target = folder();
      const rewound = await move(target, "rewind", { thread, turn, chatOnly });
      if (rewound)
        await setPrompt({ folder: target.id, text: rewound.prompt, attachments: rewound.attachments });
    },
    async edit({ text, ...params }) {
      const target = folder();
      const from = target.status?.threadId;
      const began = await branch(params.agent, (request) =>
        move(target, "edit", { ...params, prompt: text, request }),
      );
      await target.refresh();
      // The box that held the text went with the thread that the folder left.
      if (!began && target.status?.threadId !== from) await setPrompt({ folder: target.id, text });
      return began;
    },
    async regenerate(params) {
      await branch(params.agent, (request) => move(folder(), "regenerate", { ...params, request }));
    },
    async regenerateWithModel(params) {
      const model = await pickModelOf(folder(), params.agent);
      if (model !== undefined)
        await branch(params.agent, (request) => move(folder(), "regenerate", { ...params, model, request }));
    },
    async forkChatOnly({ thread, capture }) {
      await move(folder(), "fork", { from: capture, parent: thread, chatOnly: true });
    },
    answer: ({ question, approval }) => services.questions.answer(question, approval),
    chooseModel: () => chooseModel(presenter),
    chooseEffort,
    chooseAgent: ({ name }) => chooseAgent(presenter, name),
    chooseOption: ({ id }) => chooseOption(presenter, id),
    mentions: ({ query }) => findMentions(folder(), query),
    showFrom: ({ turn }) => presenter.showFrom(turn),
    follow: () => services.selection.set(undefined),
    async closeNotice({ button = -1 }) {
      const chosen = presenter.notice?.buttons[button];
      presenter.tell(undefined);
      if (chosen) await vscode.commands.executeCommand(chosen.command, chosen.argument);
    },
    openFolder: async () => vscode.commands.executeCommand("workbench.action.files.openFolder"),
    manageTrust: async () => vscode.commands.executeCommand("workbench.trust.manage"),
  };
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
