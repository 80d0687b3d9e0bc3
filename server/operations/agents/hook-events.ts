import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { differences } from "../../files/differences.ts";
import { type AgentName, agentTitles } from "../../protocol/agents.ts";
import { pathInside } from "../../protocol/containment.ts";
import type { CaptureRecord, MessageRecord } from "../../protocol/records.ts";
import { clearHookFailure, readHookFailure } from "../../store/hook-failure.ts";
import { ifPresent } from "../../store/optional.ts";
import { appendMessages } from "../../turns/messages.ts";
import { ExternalTurn } from "../../turns/observed-turn.ts";
import { capturePending } from "../../workspace/capture-folder.ts";
import { isVisiting } from "../../workspace/position.ts";
import { newId, person } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { filesBriefing, type Touched } from "./briefing.ts";
import { type AgentEvent, type Conversation, lastTurnOf } from "./conversations.ts";
import { moveFolderTo, threadFor } from "./placing.ts";
import { noteCall, openTurnOf } from "./repeats.ts";

/** What each event of another agent does to history. Run these in the folder's queue. */

export interface Heard {
  /** What the agent has to be told about files that changed under it. */
  told?: string;
  touched?: Touched;
}

/** Their documentation promises only that what a hook says after a tool reaches the model. */
const deafAtPrompts: AgentName[] = ["copilot", "cursor"];

export async function hearPrompt(
  workspace: Workspace,
  conversation: Conversation,
  event: AgentEvent,
): Promise<Heard> {
  await openTurnOf(workspace, conversation)?.breakOff("interrupted");
  conversation.calls.clear();
  const { capture: present } = await capturePending(workspace);
  const seen = lastSeenBy(workspace, conversation);
  const told = seen && filesBriefing(workspace, seen, present);
  const turn = await begin(workspace, conversation, { event, present });
  if (told) await turn.say({ kind: "notice", body: { topic: "files", text: told } });
  if (deafAtPrompts.includes(conversation.agent)) conversation.untold = told ?? conversation.untold;
  return { told };
}

export async function hearTool(
  workspace: Workspace,
  conversation: Conversation,
  event: AgentEvent,
): Promise<Heard> {
  const turn = await goOn(workspace, conversation, event);
  const { name = "tool", subject, failed } = event.tool ?? {};
  const named = pathsOf(workspace, event);
  const call = {
    id: newId(),
    name,
    arguments: JSON.stringify(named[0] ? { path: named[0] } : { command: subject }),
  };
  const body = { call, status: failed ? "failed" : "ok", output: "" } as const;
  const { capture, created } = await turn.step(
    noteCall(turn, conversation, event) === "new" ? { kind: "tool", body } : undefined,
  );

  const before = created ? workspace.history.captureBefore(capture) : undefined;
  const changed = before
    ? differences(workspace.objects, before, capture).changes.map(({ path }) => path)
    : [];
  // Some agents read files through the shell, so any word of a command may name one.
  const words = subject?.split(/[\s"';|&<>()]+/).map((word) => word.replace(/^\.\//, "")) ?? [];
  const told = conversation.untold;
  conversation.untold = undefined;
  return { told, touched: { capture, paths: new Set([...named, ...changed, ...words]) } };
}

/** Most agents give their answer with the turn's end, and Cursor in an event before it. */
export async function hearEnding(
  workspace: Workspace,
  conversation: Conversation,
  event: AgentEvent,
): Promise<void> {
  if (wasLeftBehind(workspace, conversation)) return;
  const turn = await goOn(workspace, conversation, event);
  const { text } = event;
  if (text && turn.latest !== text) await turn.say({ kind: "answer", body: { text, calls: [] } });
  turn.latest = text;
  if (event.phase !== "end") return;
  await turn.end(event.status);
  // A whole turn without a failure shows that the hooks work again.
  const { directory } = workspace.store;
  const failure = readHookFailure(directory);
  if (failure && turn.prompt.label && failure.time < turn.prompt.time) clearHookFailure(directory);
}

/** Whether a person closed its turn and the folder has gone elsewhere. Its last words must not fetch the folder back. */
function wasLeftBehind(workspace: Workspace, conversation: Conversation): boolean {
  const { history } = workspace;
  const last = lastTurnOf(history, conversation);
  if (last?.outcome?.status !== "cancelled") return false;
  return history.current.id !== last.thread || isVisiting(workspace);
}

/** The workspace's files that a tool names. */
function pathsOf({ root }: Workspace, { tool }: AgentEvent): string[] {
  return (tool?.paths ?? []).flatMap((given) => {
    // The agent may know the folder by a path that leads through a link.
    const real = ifPresent(() => realpathSync.native(dirname(given))) ?? dirname(given);
    return pathInside(root, join(real, basename(given))) || [];
  });
}

/** The turn that an event belongs to. Where the prompt was missed or the turn was closed, a new one takes it. */
async function goOn(
  workspace: Workspace,
  conversation: Conversation,
  event: AgentEvent,
): Promise<ExternalTurn> {
  const open = openTurnOf(workspace, conversation);
  if (open) {
    open.author = { ...open.author, model: event.model ?? open.author.model };
    await open.heardAt(Date.now());
    return open;
  }
  const present = workspace.history.present ?? (await capturePending(workspace)).capture;
  return begin(workspace, conversation, { event: { ...event, text: "" }, present });
}

async function begin(
  workspace: Workspace,
  conversation: Conversation,
  { event, present }: { event: AgentEvent; present: CaptureRecord },
): Promise<ExternalTurn> {
  const { agent, id } = conversation;
  const author = { type: "agent", name: agentTitles[agent], model: event.model } as const;
  const thread = await threadFor(workspace, conversation, { present, author });
  await moveFolderTo(workspace, thread);
  const external = { agent, conversation: id, turn: event.turn };
  const draft = {
    kind: "prompt",
    body: { text: event.text ?? "" },
    turn: newId(),
    author: person,
    external,
  } as const;
  await appendMessages(workspace, thread, [draft]);
  const prompt = workspace.history.event(thread.head) as MessageRecord;
  conversation.prompts.push(prompt);
  const turn = new ExternalTurn(workspace, thread, conversation, prompt);
  turn.author = author;
  await turn.heardAt(Date.now());
  return turn;
}

/** The files as the agent left them. A turn that was broken off ends with edits that it never saw. */
function lastSeenBy({ history }: Workspace, conversation: Conversation): CaptureRecord | undefined {
  const last = lastTurnOf(history, conversation);
  const before = last && history.captureBefore(last);
  return last?.changed === 0 && before?.kind === "edits" && before.turn === last.turn
    ? history.captureBefore(before)
    : last;
}
