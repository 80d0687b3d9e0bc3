/**
 * The runner of observed turns: what each hook event does to a conversation.
 *
 *     event    with no open turn           with an open turn
 *     prompt   begins one                  breaks that one off, and begins the next
 *     tool     begins one with no prompt   logs the call, and captures a step
 *     answer   the same                    logs the answer
 *     end      the same                    logs the answer, and ends the turn
 *     exit     nothing                     breaks it off
 *
 * An event can come twice, or late, and most have no id of their own. `isRepeat` finds those, and they do nothing.
 */
import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { differences } from "../../files/differences.ts";
import { findThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { type AgentName, agentTitles } from "../../protocol/agents.ts";
import { pathInside } from "../../protocol/containment.ts";
import type { Briefing } from "../../protocol/operations/agents.ts";
import type { Author, CaptureRecord, MessageRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import { ifPresent } from "../../store/durable.ts";
import { clearHookFailure, readHookFailure } from "../../store/hook-failure.ts";
import { promptLabel } from "../../turns/messages.ts";
import { ObservedTurn, observedTurns, switchToTurnThread } from "../../turns/observed-turn.ts";
import type { Context } from "../../workspace/context.ts";
import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { isAtTipOf } from "../../workspace/position.ts";
import { chooseName, freshThread, newId } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { filesBriefing, notesBriefing, type Touched } from "./briefing.ts";
import { type AgentConversation, indexConversations, lastTurnOf, originOf } from "./conversations.ts";

type AgentEvent = Parsed<"agentEvent">;

/** An event, with where it belongs. */
interface HookEvent {
  folder: LockedFolder;
  conversation: AgentConversation;
  event: AgentEvent;
}

/** What the hook's answer tells the agent. */
interface Reply {
  /** The files that changed under it. */
  filesNotice?: string;
  /** The files whose notes it gets. */
  touched?: Touched;
}

/** Their documentation promises only that what a hook says after a tool reaches the model. */
const ignoresPromptContext: AgentName[] = ["copilot", "cursor"];

/** Two deliveries of an event come within this time. A person who sends a prompt again takes longer. */
const REPEAT_WINDOW_MS = 5000;

const SUBJECT_CHARACTERS = 200;

export async function agentEvent({ workspace }: Context, sent: AgentEvent): Promise<Briefing> {
  // Events are compared with what is logged, and cut short.
  const { hide } = workspace.secrets;
  const tool = sent.tool && {
    ...sent.tool,
    subject: sent.tool.subject && hide(sent.tool.subject).slice(0, SUBJECT_CHARACTERS),
  };
  const event = { ...sent, tool, text: sent.text && hide(sent.text) };
  const { conversation, filesNotice, touched } = await workspace.lock(async (folder) => {
    const conversation = conversationOf(workspace, event);
    const reply = await onEvent({ folder, conversation, event }).finally(() => switchToTurnThread(folder));
    return { conversation, ...reply };
  });
  // Anchoring notes can take a moment, and needs no lock.
  const notes = touched && (await notesBriefing(workspace, conversation, touched));
  return { context: [filesNotice, notes].filter(Boolean).join("\n\n") || undefined };
}

async function onEvent(hook: HookEvent): Promise<Reply> {
  const { phase } = hook.event;
  if (isRepeat(hook)) return {};
  if (phase === "prompt") return onPromptEvent(hook);
  if (phase === "tool") return onToolEvent(hook);
  if (phase === "exit") await openTurnOf(hook)?.breakOff(hook.folder, "interrupted");
  else await onAnswerOrEndEvent(hook);
  return {};
}

async function onPromptEvent(hook: HookEvent): Promise<Reply> {
  const { folder, conversation, event } = hook;
  await openTurnOf(hook)?.breakOff(folder, "interrupted");
  conversation.calls.clear();
  const { capture: present } = await folder.capturePending();
  const filesNotice = filesBriefing(folder.workspace, conversation, present);
  const turn = await beginTurn(hook, present, event.text);
  if (filesNotice) await turn.record({ kind: "notice", body: { topic: "files", text: filesNotice } });
  if (filesNotice && ignoresPromptContext.includes(conversation.agent))
    conversation.delayedNotice = filesNotice;
  return { filesNotice };
}

async function onToolEvent(hook: HookEvent): Promise<Reply> {
  const { folder, conversation, event } = hook;
  const { history, objects, root } = folder.workspace;
  const turn = await continueTurn(hook);
  const { name = "tool", subject, failed } = event.tool ?? {};
  const named = pathsNamedBy(event, root);
  const call = {
    id: newId(),
    name,
    arguments: JSON.stringify(named[0] ? { path: named[0] } : { command: subject }),
  };
  const body = { call, status: failed ? "failed" : "ok", output: "" } as const;
  const { capture, created } = await turn.step(
    folder,
    isNewCall(hook, turn) ? { kind: "tool", body } : undefined,
  );

  const before = created ? history.captureBefore(capture) : undefined;
  const changed = before ? differences(objects, before, capture).changes.map(({ path }) => path) : [];
  // Some agents read files through the shell, so any word of a command may name one.
  const words = subject?.split(/[\s"';|&<>()]+/).map((word) => word.replace(/^\.\//, "")) ?? [];
  const filesNotice = conversation.delayedNotice;
  conversation.delayedNotice = undefined;
  return { filesNotice, touched: { capture, paths: new Set([...named, ...changed, ...words]) } };
}

/** Most agents give their answer with the turn's end, and Cursor in an event before it. */
async function onAnswerOrEndEvent(hook: HookEvent): Promise<void> {
  const { folder, conversation, event } = hook;
  const { workspace } = folder;
  // A late Stop event must not switch the folder back to a thread whose turn the person cancelled and left.
  const last = lastTurnOf(workspace.history, conversation);
  if (last?.outcome?.status === "cancelled" && !isAtTipOf(workspace, { id: last.thread })) return;

  const turn = await continueTurn(hook);
  if (event.phase !== "end") return turn.answer(event.text);
  await turn.finish(folder, event.status, event.text);
  // A whole turn without a failure shows that the hooks work again.
  const { directory } = workspace.store;
  const failure = readHookFailure(directory);
  if (failure && turn.label && failure.time < turn.prompt.time) clearHookFailure(directory);
}

function openTurnOf({ folder, conversation }: HookEvent): ObservedTurn | undefined {
  return observedTurns(folder.workspace).find(({ id }) => id === conversation.prompts.at(-1)?.turn);
}

/** The turn that an event belongs to. Where the prompt was missed or the turn was closed, a new one takes it. */
async function continueTurn(hook: HookEvent): Promise<ObservedTurn> {
  const { folder, event } = hook;
  const open = openTurnOf(hook);
  if (!open)
    return beginTurn(hook, folder.workspace.history.present ?? (await folder.capturePending()).capture);
  if (event.model !== undefined) open.author = authorOf(hook);
  await open.keepOpen(folder);
  return open;
}

async function beginTurn(hook: HookEvent, present: CaptureRecord, text = ""): Promise<ObservedTurn> {
  const { folder, conversation, event } = hook;
  const thread = await threadFor(hook, present);
  const external = { agent: conversation.agent, conversation: conversation.id, turn: event.turn };
  const turn = await ObservedTurn.begin(folder, { thread, author: authorOf(hook) }, { text, external });
  conversation.prompts.push(folder.workspace.history.event(thread.head) as MessageRecord);
  return turn;
}

/** The thread for a conversation's next turn: a fork of it that the folder is on, its last one, or a new one. */
async function threadFor(hook: HookEvent, present: CaptureRecord): Promise<Thread> {
  const { history, turns } = hook.folder.workspace;
  const { agent, id, prompts } = hook.conversation;
  const { current } = history;
  const origin = originOf(history, current)?.settings.external;
  const isOwnFork =
    origin?.agent === agent &&
    origin.conversation === id &&
    (current.agent?.type !== "agent" || current.agent.name === agentTitles[agent]);
  const known = [isOwnFork ? current : undefined, history.thread(prompts.at(-1)?.thread)];
  const free = known.find((thread) => thread && thread.status !== "abandoned" && !turns.onThread(thread.id));
  if (free) return free;
  const settings = { external: { agent, conversation: id } };
  const [made] = await hook.folder.record(() => [
    freshThread(present, { name: chooseName(history, undefined, agent), author: authorOf(hook), settings }),
  ]);
  return findThread(history, made.id);
}

function authorOf({ conversation, event }: HookEvent): Author {
  return { type: "agent", name: agentTitles[conversation.agent], model: event.model };
}

/** The folder's files that a tool names. */
function pathsNamedBy({ tool }: AgentEvent, root: string): string[] {
  return (tool?.paths ?? []).flatMap((given) => {
    // The agent may know the folder by a path that leads through a link.
    const real = ifPresent(() => realpathSync.native(dirname(given))) ?? dirname(given);
    return pathInside(root, join(real, basename(given))) || [];
  });
}

/** Some agents also run another agent's hooks, so one prompt can come under two names. Both then share a conversation. */
function conversationOf(workspace: Workspace, event: AgentEvent): AgentConversation {
  const conversations = workspace.cached(indexConversations);
  const isTwin = (turn: ObservedTurn): boolean =>
    turn.prompt.agent !== event.agent &&
    turn.prompt.conversation === event.conversation &&
    repeatsPrompt(turn, event);
  const twin = event.phase === "prompt" ? observedTurns(workspace).find(isTwin) : undefined;
  if (twin) conversations.alias(event.agent, conversations.get(twin.prompt.agent, event.conversation));
  return conversations.get(event.agent, event.conversation);
}

/** Whether all that the event says is recorded already. */
function isRepeat(hook: HookEvent): boolean {
  const { conversation, event } = hook;
  const open = openTurnOf(hook);
  const sameTurn = conversation.prompts.filter(({ external }) => event.turn && external?.turn === event.turn);
  const isLate = sameTurn.length > 0 && sameTurn.at(-1) !== conversation.prompts.at(-1);
  switch (event.phase) {
    case "prompt":
      return (
        sameTurn.some(({ label }) => label === promptLabel(event.text ?? "")) ||
        (open !== undefined && repeatsPrompt(open, event))
      );
    case "tool":
      return !open && conversation.calls.has(callKey(event) ?? "");
    case "answer":
    case "end":
      return isLate || (!open && repeatsEnd(hook, sameTurn.length > 0));
    case "exit":
      return false;
  }
}

function repeatsPrompt({ prompt, label, latest }: ObservedTurn, { turn, text = "" }: AgentEvent): boolean {
  const idsDiffer = turn && prompt.turn && turn !== prompt.turn;
  return !idsDiffer && !latest && label === promptLabel(text) && Date.now() - prompt.time < REPEAT_WINDOW_MS;
}

/** The end of a turn that Forkpoint closed by itself is no repeat, and neither is that of one whose prompt was missed. */
function repeatsEnd({ folder, conversation, event }: HookEvent, isKnownTurn: boolean): boolean {
  const last = lastTurnOf(folder.workspace.history, conversation);
  if (!last) return false;
  if (last.outcome?.status !== "completed" && last.outcome?.status !== event.status) return false;
  return isKnownTurn || !event.turn || Date.now() - last.time < REPEAT_WINDOW_MS;
}

/** Remembers the call. One without an id can be told only from the one just before it. */
function isNewCall({ conversation: { calls }, event }: HookEvent, turn: ObservedTurn): boolean {
  const key = callKey(event);
  const content = JSON.stringify(event.tool ?? null);
  const isKnown = key ? calls.has(key) : turn.latest === content;
  if (key) calls.add(key);
  turn.latest = content;
  return !isKnown;
}

function callKey({ turn, tool }: AgentEvent): string | undefined {
  return tool?.id && JSON.stringify([turn, tool.id, tool.name, tool.subject, tool.paths]);
}
