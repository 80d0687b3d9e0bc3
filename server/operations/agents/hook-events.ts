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
 * A subagent's work is part of its parent's turn. Its tools count as the parent's, its prompt and its end do nothing,
 * and if the turn has ended meanwhile, it is opened again.
 *
 * An event can come twice, or late, and most have no id of their own. `isRepeat` finds those, and they do nothing.
 */

import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { wordsOf } from "../../agent/tool-call.ts";
import { differences } from "../../files/differences.ts";
import { timelineOf } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import { agentOf, turnsToRemember } from "../../history/memory.ts";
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
import { wholeWords } from "../../protocol/phrases.ts";
import type { Context } from "../../workspace/context.ts";
import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { isAtTipOf, isVisiting } from "../../workspace/position.ts";
import { chooseName, freshThread, newId } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import {
  briefedNotice,
  conversationBriefing,
  filesBriefing,
  notesBriefing,
  strayNotice,
  type Touched,
} from "./briefing.ts";
import { type AgentConversation, endsInterrupted, indexConversations, lastTurnOf } from "./conversations.ts";

type AgentEvent = Parsed<"agentEvent">;

/** An event, with where it belongs. */
interface HookEvent {
  folder: LockedFolder;
  conversation: AgentConversation;
  event: AgentEvent;
}

/** What the hook's answer tells the agent. */
interface Reply {
  /** The conversation that it takes up, and the files that changed under it. */
  notice?: string;
  /** Which notes it gets. */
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
    subject: sent.tool.subject && wholeWords(hide(sent.tool.subject), SUBJECT_CHARACTERS),
  };
  const event = { ...sent, tool, text: sent.text && hide(sent.text) };
  const { conversation, notice, touched } = await workspace.lock(async (folder) => {
    const conversation = conversationOf(workspace, event);
    const reply = await onEvent({ folder, conversation, event }).finally(() => switchToTurnThread(folder));
    return { conversation, ...reply };
  });
  // Anchoring notes can take a moment, and needs no lock.
  const notes = touched && (await notesBriefing(workspace, conversation, touched));
  return { context: [notice, notes].filter(Boolean).join("\n\n") || undefined };
}

/** Claude Code sends no event when the person presses Esc, and only writes that into its transcript. */
export async function closeInterruptedTurns(workspace: Workspace): Promise<void> {
  for (const turn of observedTurns(workspace)) {
    const { transcript } = workspace
      .cached(indexConversations)
      .get(turn.prompt.agent, turn.prompt.conversation);
    if (transcript !== undefined && endsInterrupted(transcript, turn.prompt.time)) await turn.cancel();
  }
}

async function onEvent(hook: HookEvent): Promise<Reply> {
  const { phase, subagent, transcript } = hook.event;
  if (subagent && phase === "prompt") await onReport(hook);
  if ((subagent && phase !== "tool") || isRepeat(hook)) return {};
  if (!subagent) hook.conversation.transcript = transcript ?? hook.conversation.transcript;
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
  const briefing = await takeUpFork(hook);
  const filesNotice = await filesBriefing(folder.workspace, conversation, present);
  const turn = await beginTurn(hook, present, event.text);
  const memory = briefing
    ? briefedNotice(conversation.agent, "this is a new session")
    : strayNotice(folder.workspace, conversation, turn);
  if (memory) await turn.record({ kind: "notice", body: { topic: "memory", text: memory } });
  if (filesNotice) await turn.record({ kind: "notice", body: { topic: "files", text: filesNotice } });
  const notice = briefing ?? filesNotice;
  if (!ignoresPromptContext.includes(conversation.agent)) return { notice, touched: { capture: present } };
  conversation.delayedNotice = notice;
  return { notice };
}

/**
 * A new session goes on with the fork that the folder is on, if that has had no turn yet or was handed to a terminal.
 * Returns the briefing, if there is a conversation to tell of.
 */
async function takeUpFork({ folder, conversation: { agent, id } }: HookEvent): Promise<string | undefined> {
  const { workspace } = folder;
  const { history, turns } = workspace;
  const { current: thread, sessions } = history;
  const own = agentOf(history, thread);
  const isUnused = thread.parent !== null && thread.turns === 0 && (!own.pinned || own.name === agent);
  const isFree =
    thread.status !== "abandoned" &&
    !thread.settings.stub &&
    !turns.onThread(thread.id) &&
    !isVisiting(workspace);
  if (sessions.find(agent, id) || !isFree || !(isUnused || sessions.awaitedOn(thread.id)?.agent === agent))
    return undefined;
  const events = timelineOf(history, thread);
  const briefedTo = turnsToRemember(history, events).at(-1);
  await folder.record(() => [
    { type: "session", thread: thread.id, time: Date.now(), agent, session: id, briefedTo },
  ]);
  return briefedTo && conversationBriefing(workspace, events);
}

/** The agent has been idle until this report, so what changed meanwhile is the person's. */
async function onReport(hook: HookEvent): Promise<void> {
  if (!openTurnOf(hook)) await hook.folder.capturePending();
  await (openTurnOf(hook) ?? reopenLastTurn(hook))?.keepOpen(hook.folder);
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
    named,
  );

  const before = created ? history.captureBefore(capture) : undefined;
  const changed = before ? (await differences(objects, before, capture)).changes.map(({ path }) => path) : [];
  // Some agents read files through the shell, so any word of a command may name one.
  const words = wordsOf(subject ?? "");
  const notice = conversation.delayedNotice;
  conversation.delayedNotice = undefined;
  return { notice, touched: { capture, paths: new Set([...named, ...changed, ...words]) } };
}

/** Most agents give their answer with the turn's end, and Cursor in an event before it. */
async function onAnswerOrEndEvent(hook: HookEvent): Promise<void> {
  const { folder, conversation, event } = hook;
  const { workspace } = folder;
  // A late Stop event must not switch the folder back to a thread whose turn the person cancelled and left.
  const last = lastTurnOf(workspace.history, conversation);
  if (last?.outcome?.status === "cancelled" && !isAtTipOf(workspace, { id: last.thread })) return;

  const turn = await continueTurn(hook);
  turn.hasAnswered = event.waiting ?? false;
  if (event.phase !== "end" || event.waiting) return turn.answer(event.text);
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
  const open = openTurnOf(hook) ?? (event.subagent ? reopenLastTurn(hook) : undefined);
  if (!open)
    return beginTurn(hook, folder.workspace.history.present ?? (await folder.capturePending()).capture);
  if (event.model !== undefined) open.author = authorOf(hook);
  await open.keepOpen(folder);
  return open;
}

/** Only while the folder is still on its thread, and nothing else has been said there. */
function reopenLastTurn(hook: HookEvent): ObservedTurn | undefined {
  const { history, turns } = hook.folder.workspace;
  const prompt = hook.conversation.prompts.at(-1);
  const thread = history.thread(prompt?.thread);
  if (!prompt || !thread || turns.onThread(thread.id)) return undefined;
  if (thread.status === "abandoned" || !isAtTipOf(hook.folder.workspace, thread)) return undefined;
  const isLast = timelineOf(history, thread).findLast(({ kind }) => kind === "prompt") === prompt;
  const author = lastTurnOf(history, hook.conversation)?.author ?? authorOf(hook);
  return isLast ? ObservedTurn.reopen(hook.folder, { thread, author }, prompt) : undefined;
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
  const last = history.thread(history.sessions.find(agent, id)?.thread);
  const homes = new Set([last?.id, ...prompts.map(({ thread }) => thread)]);
  let home: Thread | undefined = current;
  while (home && !homes.has(home.id)) home = history.thread(home.parent);
  const isOthers = current.agent?.type === "agent" && current.agent.name !== agentTitles[agent];
  const known = [home && !isOthers ? current : undefined, last];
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
