/** Choosing who answers in the chat. */

import { agentTitle, OWN_AGENT } from "../../../server/protocol/hosted-agents.ts";
import { isPinned } from "../../../server/protocol/panels/chat-state.ts";
import { ensureInstalled, pickAgent, pickOption } from "../../agents/pick.ts";
import { confirm } from "../../ask.ts";
import { pickModel } from "../../models/pick.ts";
import { move } from "../../navigation/move.ts";
import { changeSettings } from "../../settings.ts";
import { required } from "../bridge.ts";
import { Presenter } from "./presenter.ts";

/** A thread keeps the model of its first turn, so after that another model means a fork. */
export async function chooseModel(presenter: Presenter): Promise<void> {
  const { shown } = presenter;
  const folder = required(presenter.folder);
  const model = await pickModel(folder);
  if (model === undefined) return;
  if (!shown?.agent || !isPinned(shown)) {
    presenter.choose({ agent: presenter.choice.agent, model });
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

/** A thread keeps its agent too. */
export async function chooseAgent(presenter: Presenter, named: string | undefined): Promise<void> {
  const { shown } = presenter;
  const agent = named ?? (await pickAgent());
  if (agent === undefined || (named !== undefined && !(await ensureInstalled(named)))) return;
  const { thread, outside, earlier, away } = shown ?? {};
  const isBound = outside
    ? outside.pinned || outside.observed
    : isPinned(shown) || thread?.settings.agent === OWN_AGENT;
  if (!thread || !isBound || earlier) {
    presenter.choose({ agent });
    if (!thread?.parent && !earlier) await changeSettings({ agent });
    return;
  }
  const present = outside?.name ?? OWN_AGENT;
  if (agent === present) return;
  const detail = `"${thread.name}" is with ${agentTitle(present)}. A fork keeps its files, and ${agentTitle(agent)} is told the conversation.`;
  if (await confirm(`Fork this thread to go on with ${agentTitle(agent)}?`, detail, "Fork"))
    await move(required(presenter.folder), "fork", { from: away ? thread.id : undefined, agent });
}

/** A hosted agent can change its model or mode at any prompt. */
export async function chooseOption(presenter: Presenter, id: string): Promise<void> {
  const { agent = OWN_AGENT, options } = presenter.choice;
  const value = await pickOption(required(presenter.folder), agent, id, presenter.optionValue(id));
  if (value !== undefined) presenter.choose({ agent, options: { ...options, [id]: value } });
}
