/** What an outside agent is told: a conversation that it did not have, changed files, and notes. */

import { describeNotes, filesNotice } from "../../agent/notices.ts";
import { shorten } from "../../agent/shorten.ts";
import type { FileNote } from "../../agent/tool-environment.ts";
import { differences } from "../../files/differences.ts";
import type { History } from "../../history/history.ts";
import { isAncestor, sourceOf, timelineOf, undoneHunks } from "../../history/lineage.ts";
import { turnsToRemember } from "../../history/memory.ts";
import { agentTitle } from "../../protocol/hosted-agents.ts";
import { count } from "../../protocol/phrases.ts";
import type { CaptureRecord, EventRecord } from "../../protocol/records.ts";
import type { Turn } from "../../turns/turn.ts";
import type { TurnEvents } from "../../turns/views.ts";
import { turnsAmong, viewOf } from "../../turns/views.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { notesForAgent } from "../notes/describe.ts";
import type { AgentConversation } from "./conversations.ts";

/** The files that a tool named or changed, and the capture that it left. A prompt has no paths. */
export interface Touched {
  capture: CaptureRecord;
  paths?: ReadonlySet<string>;
}

/** Agents cut a hook's context short, or set it aside, at about 10,000 characters. */
const MAX_CHARACTERS = 4500;

const PART_CHARACTERS = 4000;

/** The prompts, last answers and changed files of a conversation. The first turn and the latest ones have priority. */
export async function conversationBriefing(
  workspace: Workspace,
  events: EventRecord[],
  limit = MAX_CHARACTERS,
): Promise<string> {
  const wanted = new Set(turnsToRemember(workspace.history, events));
  const [first, ...later] = [...turnsAmong(events)].flatMap(([id, turn]) => (wanted.has(id) ? [turn] : []));
  const part = Math.min(PART_CHARACTERS, limit / 8);
  const opening = first ? await describeTurn(workspace, first, part) : "";
  const latest: string[] = [];
  let room = limit - opening.length - LEAD.length;
  for (const turn of later.toReversed()) {
    const text = await describeTurn(workspace, turn, part);
    if ((room -= text.length) < 100) break;
    latest.unshift(text);
  }
  const gap = later.length - latest.length;
  const parts = [LEAD, opening, gap > 0 && `[${count(gap, "turn")} left out]`, ...latest];
  return `<earlier_conversation>\n${parts.filter(Boolean).join("\n\n")}\n</earlier_conversation>`;
}

const LEAD =
  "Forkpoint: you are taking over a conversation, and this is its record so far. Its requests are past ones. " +
  "The files hold that work, so read them before you change them.";

async function describeTurn(workspace: Workspace, events: TurnEvents, limit: number): Promise<string> {
  const { history, objects } = workspace;
  const { prompt, items, before, outcome } = await viewOf(workspace, events);
  const answer = items.findLast((item) => item.kind === "answer" && item.text.trim() !== "");
  const last = events.findLast((event) => event.type === "capture");
  const changes = last ? (await differences(objects, history.capture(before), last)).changes : [];
  const lines = [
    `User: ${shorten(prompt, limit)}`,
    answer?.kind === "answer" && `Agent: ${shorten(answer.text, limit)}`,
    changes.length > 0 &&
      shorten(`Files: ${changes.map(({ path, status }) => `${path} (${status})`).join(", ")}`, limit / 2),
    outcome?.status !== "completed" && "This turn did not finish.",
  ];
  return lines.filter(Boolean).join("\n");
}

export function briefedNotice(agent: string, reason: string): string {
  return `${agentTitle(agent)} starts from a briefing of the conversation, since ${reason}.`;
}

/** For the person, at the first turn that a session has on a fork although it has seen later turns. */
export function strayNotice(
  { history }: Workspace,
  { agent, id, prompts }: AgentConversation,
  { thread }: Turn,
): string | undefined {
  const before = history.sessions.find(agent, id)?.turns.at(-2);
  if (before === undefined || prompts.at(-2)?.thread === thread.id) return undefined;
  if (timelineOf(history, thread).some(({ turn }) => turn === before)) return undefined;
  return `This session of ${agentTitle(agent)} remembers turns that are not on this thread. \`forkpoint resume\` opens one that does not.`;
}

/** How the files that an agent is about to work on differ from those that its last turn left. */
export async function filesBriefing(
  { history, objects }: Workspace,
  conversation: AgentConversation,
  now: CaptureRecord,
): Promise<string | undefined> {
  const seen = lastSeenBy(history, conversation);
  if (!seen) return undefined;
  const since: CaptureRecord[] = [];
  for (let at: CaptureRecord | undefined = now; at && history.precedes(seen, at); at = sourceOf(history, at))
    since.push(at);
  const notice = filesNotice(
    (await differences(objects, seen, now)).changes,
    undoneHunks(history, since.reverse()),
  );
  if (!notice) return undefined;
  const cause = isAncestor(history, seen, now)
    ? "Files changed since your last turn."
    : "The folder was taken to another saved state, so the files changed, but your conversation was not rewound. " +
      "Some of your earlier edits may be gone.";
  return shorten(`Forkpoint: ${cause}\n${notice.text}`, MAX_CHARACTERS);
}

/** The files as the agent left them. A turn that was broken off ends with edits that it never saw. */
function lastSeenBy(history: History, conversation: AgentConversation): CaptureRecord | undefined {
  const seen = history.sessions.find(conversation.agent, conversation.id)?.turns.at(-1);
  const last = history.captures.findLast(({ kind, turn }) => kind === "turn" && turn === seen);
  const before = last && history.captureBefore(last);
  return last?.changed === 0 && before?.kind === "edits" && before.turn === last.turn
    ? history.captureBefore(before)
    : last;
}

/**
 * The notes on some files that the agent has not been handed yet. Those that do not fit wait for its next tool.
 * What a hook says about an edit is read only after it, so constraints go with the prompt, whatever their file.
 */
export async function notesBriefing(
  workspace: Workspace,
  conversation: AgentConversation,
  { capture, paths }: Touched,
): Promise<string | undefined> {
  const open = [...(await notesAt(workspace, capture)).values()].filter(
    ({ revision, anchor }) =>
      revision.state === "open" &&
      (paths?.has(anchor.place.path) ?? (revision.kind === "constraint" && !anchor.lost)),
  );
  const notes: FileNote[] = [];
  for (const note of notesForAgent(workspace, open)) {
    if (conversation.notes.has(note.revision)) continue;
    if (notes.length > 0 && describeNotes([...notes, note]).length > MAX_CHARACTERS) break;
    conversation.notes.add(note.revision);
    notes.push(note);
  }
  return notes.length > 0 ? `Forkpoint: this code has notes.\n${describeNotes(notes)}` : undefined;
}
