import { attachmentsFor } from "../../agent/attachments.ts";
import type { History } from "../../history/history.ts";
import { eventsBetween, timelineOf } from "../../history/lineage.ts";
import { findThread, lookUpEvent, numberedTurn } from "../../history/lookup.ts";
import { agentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import type { PromptBody } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import { OWN_AGENT } from "../../protocol/hosted-agents.ts";
import type { Forked } from "../../protocol/operations/threads.ts";
import type { RunOptions, TurnResult } from "../../protocol/operations/turns.ts";
import { captureTitle, wholeWords } from "../../protocol/phrases.ts";
import type { MessageRecord } from "../../protocol/records.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import { readBodies } from "../../turns/messages.ts";
import { promptView, type TurnEvents, turnsAmong } from "../../turns/views.ts";
import type { Context } from "../../workspace/context.ts";
import { fork } from "../threads/fork.ts";
import { toolFiles } from "./built-in-runner.ts";
import { firstEventOf, originalOf } from "./conversation.ts";
import { answeredUnder, defaultEndpoint } from "./pinning.ts";
import { promptFrom, runAgent } from "./run.ts";

type Branching = Parsed<"rewind"> & RunOptions;

export async function rewind(context: Context, params: Parsed<"rewind">): Promise<Value<"rewind">> {
  const { forked, prompt } = await branchBefore(context, "rewind", params);
  const { attachments } = promptView(prompt);
  return { ...forked, prompt: prompt.text, attachments };
}

export async function regenerate(context: Context, params: Parsed<"regenerate">): Promise<TurnResult> {
  const { forked, prompt } = await branchBefore(context, "regenerate", params);
  return runAgent(context, { ...runOptionsOn(forked, params), prompt: () => prompt });
}

export async function edit(context: Context, params: Parsed<"edit">): Promise<TurnResult> {
  const { forked, prompt: earlier } = await branchBefore(context, "edit", params);
  return runAgent(context, {
    ...runOptionsOn(forked, params),
    async prompt(turn) {
      const { text, attachments: given = [], images } = await promptFrom(turn, params);
      // A mention goes with the words that made it; what was picked or selected stays.
      const mentioned = [...(await attachmentsFor(toolFiles(turn), { prompt: earlier.text })), ...given];
      const picked = (earlier.attachments ?? []).filter(
        ({ path, lines }) => lines ?? !mentioned.some((each) => each.path === path),
      );
      const isReplaced = params.files ?? params.selection ?? params.images;
      const attachments = [...(isReplaced ? [] : picked), ...given];
      return {
        text,
        ...(attachments.length > 0 && { attachments }),
        images: isReplaced ? images : earlier.images,
      };
    },
  });
}

/** The agent and the model are settings of the fork already. */
function runOptionsOn(
  forked: Forked,
  { approve, options, request }: RunOptions,
): RunOptions & { thread: string } {
  return { thread: forked.id, approve, options, request };
}

/** Makes an alternative of a turn that starts where the turn did, and takes the folder there. */
async function branchBefore(
  context: Context,
  name: string,
  params: Branching,
): Promise<{ forked: Forked; prompt: PromptBody }> {
  const { workspace } = context;
  const { history } = workspace;
  const { thread, turns } = turnsUpTo(history, params);
  const end = turns.at(-1)?.at(-1);
  // A retry is part of the turn that it takes up.
  for (const events of turns.toReversed()) {
    const [prompt] = await readBodies(workspace, events, "prompt");
    const before = history.captureBefore(events[0]);
    if (!prompt || !before) break;
    if (prompt.retry) continue;
    const agent = params.agent ?? agentToRepeat(history, thread, events);
    const isOwn = (agent ?? OWN_AGENT) === OWN_AGENT;
    if (isOwn && name !== "rewind") defaultEndpoint(context.client.access);
    const answered = isOwn
      ? await answeredUnder(workspace, eventsBetween(history, thread.root, end?.id ?? null))
      : undefined;
    const own =
      !isOwn || answered?.thread === events[0].thread
        ? undefined
        : history.thread(events[0].thread)?.settings;
    const alternativeOf = originalOf(history, events[0]);
    const forked = await fork(context, {
      from: before.id,
      parent: (isOnlyAVersion(history, thread, alternativeOf, before.id) && thread.parent) || thread.id,
      alternativeOf,
      agent,
      model: params.model ?? own?.model ?? answered?.configuration.model,
      instructions: own?.instructions ?? answered?.configuration.instructions,
      chatOnly: params.chatOnly,
      git: params.git,
      logAs: {
        name,
        summary: `${name} "${captureTitle({ kind: "turn", label: wholeWords(prompt.text, 60) })}"`,
      },
    });
    return { forked, prompt };
  }
  throw new Failure(
    "not_found",
    `"${thread.name}" has no such turn to ${name}.`,
    "List its turns with `forkpoint chat`.",
  );
}

/** A turn's other version is by the same agent, unless hooks reported it. Undefined leaves the choice to the thread. */
function agentToRepeat(history: History, thread: Thread, events: TurnEvents): string | undefined {
  const { hosted, external } = events.find((event): event is MessageRecord => event.kind === "prompt") ?? {};
  const { name } = agentOf(history, thread);
  if (hosted !== undefined || name === OWN_AGENT) return hosted;
  return external ? name : OWN_AGENT;
}

/** Whether a thread is nothing but one version of that turn, so that the next version is its sibling. */
function isOnlyAVersion(history: History, thread: Thread, turn: string, start: string): boolean {
  const { id, alternativeOf, base, parent, turns, renamed, status } = thread;
  const isPlain = alternativeOf === turn && base === start && turns <= 1 && !renamed && status === "active";
  const hasOwnWork = history.captures.some((each) => each.thread === id && each.author.type === "person");
  // A parent on which the conversation has gone on since is no longer what these are versions of.
  return isPlain && !hasOwnWork && history.thread(parent)?.superseded === true;
}

/** A thread's turns up to the one that is meant. One that is not on that thread is taken from its own. */
function turnsUpTo(
  history: History,
  { turn, thread: name }: Branching,
): { thread: Thread; turns: TurnEvents[] } {
  const thread = findThread(history, name);
  if (turn === undefined) {
    const visited =
      name === undefined && history.present?.id !== thread.tip ? history.present?.id : undefined;
    return {
      thread,
      turns: [...turnsAmong(eventsBetween(history, thread.root, visited ?? thread.head)).values()],
    };
  }
  const event = firstEventOf(history, turn) ?? lookUpEvent(history, turn);
  const asked = numberedTurn(history, turn)?.thread ?? thread;
  for (const holder of [asked, history.thread(event?.thread) ?? thread]) {
    const turns = [...turnsAmong(timelineOf(history, holder)).values()];
    const at = turns.findIndex(([first]) => first.turn === event?.turn);
    if (at >= 0) return { thread: holder, turns: turns.slice(0, at + 1) };
  }
  throw new Failure(
    "not_found",
    `"${turn}" names no turn.`,
    "Give the capture that ends one; `forkpoint chat` lists them.",
  );
}
