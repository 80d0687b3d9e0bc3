import * as vscode from "vscode";
import type { ChatPage } from "../../../server/protocol/panels/chat.ts";
import { confirm } from "../../commands/pick.ts";
import type { Folder } from "../../folders/folder.ts";
import { pickModel } from "../../models/pick.ts";
import { move } from "../../navigation/move.ts";
import type { Services } from "../../services.ts";
import { commonHandlers, type Handlers, required } from "../bridge.ts";
import { findMentions } from "./mentions.ts";
import type { Presenter } from "./presenter.ts";
import { sendPrompt, untilStarted } from "./prompts.ts";
import type { Questions } from "./questions.ts";

/** What the chat's buttons do. */
export function chatHandlers(
  services: Services,
  presenter: Presenter,
  questions: Questions,
): Omit<Handlers<ChatPage>, "ready"> {
  const folder = (): Folder => required(presenter.folder);
  /** Stops a prompt whose turn has not begun, as during a slow first capture. */
  let starting: AbortController | undefined;

  return {
    ...commonHandlers(services, () => presenter.folder),
    async send(params) {
      const { signal } = (starting = new AbortController());
      try {
        return await sendPrompt(services, folder(), params, { model: presenter.chosenModel, signal });
      } finally {
        starting = undefined;
        // The page lets go of the prompt only when it has the turn to show in its place.
        await presenter.refresh();
      }
    },
    async stop({ thread }) {
      if (starting) starting.abort();
      else await folder().call("cancel", { thread });
    },
    async retry({ thread }) {
      await untilStarted(services, folder(), undefined, () => folder().call("retry", { thread }));
    },
    async rewind(params) {
      const rewound = await move(folder(), "rewind", params);
      if (!rewound) return;
      const { prompt: text, attachments } = rewound;
      await vscode.commands.executeCommand("forkpoint.setPrompt", { text, attachments });
    },
    edit: ({ text, ...params }) =>
      untilStarted(services, folder(), text, () => move(folder(), "edit", { ...params, prompt: text })),
    async regenerate(params) {
      await untilStarted(services, folder(), undefined, () => move(folder(), "regenerate", params));
    },
    async regenerateWithModel(params) {
      const model = await pickModel(folder());
      if (model === undefined) return;
      await untilStarted(services, folder(), undefined, () =>
        move(folder(), "regenerate", { ...params, model }),
      );
    },
    async forkChatOnly({ thread, capture }) {
      await move(folder(), "fork", { from: capture, parent: thread, chatOnly: true });
    },
    answer: ({ question, approval }) => questions.answer(question, approval),
    chooseModel: () => chooseModel(presenter),
    mentions: ({ query }) => findMentions(folder(), query),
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
  if (!shown?.agent?.pinned || shown.earlier) return presenter.choose(model);
  if (model === shown.agent.model) return;
  const question = `Fork this thread to go on with ${model}?`;
  const detail = `"${shown.thread.name}" is pinned to ${shown.agent.model}. A fork keeps its files and conversation.`;
  if (!(await confirm(question, detail, "Fork"))) return;
  await move(folder, "fork", { from: shown.away ? shown.thread.id : undefined, model });
}
