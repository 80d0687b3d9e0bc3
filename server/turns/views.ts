import { toolItem } from "../agent/tool-call.ts";
import { countDifferences } from "../files/differences.ts";
import type { Message, PromptBody } from "../protocol/conversation.ts";
import type { CaptureRecord, EventRecord, MessageRecord, Usage } from "../protocol/records.ts";
import { addUsage, noUsage, type TurnItem, type TurnView } from "../protocol/turn-view.ts";
import { verdictOf } from "../workspace/checks.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { readMessages } from "./messages.ts";

/** The events of one turn, in order. */
export type TurnEvents = [EventRecord, ...EventRecord[]];

/** The turns among a thread's events, by id, oldest first. */
export function turnsAmong(events: readonly EventRecord[]): Map<string, TurnEvents> {
  const turns = new Map<string, TurnEvents>();
  for (const event of events) {
    if (event.turn === undefined) continue;
    const turn = turns.get(event.turn);
    // A thread's timeline can start at the last capture of a turn that is not its own.
    if (turn) turn.push(event);
    else if (event.type === "message") turns.set(event.turn, [event]);
  }
  return turns;
}

export async function viewOf(workspace: Workspace, events: TurnEvents): Promise<TurnView> {
  const [first] = events;
  const messages = await readMessages(workspace, events);
  const byId = new Map(messages.map((message) => [message.id, message]));
  const prompt = messages.find((message) => message.kind === "prompt")?.body;
  const { external, hosted } = events.find((event): event is MessageRecord => event.kind === "prompt") ?? {};
  const name = external?.agent ?? hosted;
  const before = workspace.history.captureBefore(first);
  const end = events.findLast((event): event is CaptureRecord => event.kind === "turn");
  const items = events.flatMap((event) => {
    const source = event.type === "capture" ? event : byId.get(event.id);
    return (source && itemOf(source)) ?? [];
  });
  return {
    id: first.turn ?? "",
    thread: first.thread ?? "",
    time: first.time,
    agent: (events.find(({ kind, author }) => kind !== "prompt" && author.type === "agent") ?? first).author,
    ...promptView(prompt ?? { text: "" }),
    outside: name === undefined ? undefined : { name, observed: external !== undefined },
    items: [...items, ...unanswered(messages)],
    usage: usageOf(events),
    before: before?.id ?? null,
    capture: end?.id,
    outcome: end?.outcome,
    changed: end?.outcome?.mixed
      ? (end.changedInTurn ?? 0)
      : end
        ? await countDifferences(workspace.objects, before, end)
        : 0,
    durationMs: end && end.time - first.time,
    check: end && before?.tree !== end.tree ? verdictOf(workspace.history, end) : undefined,
    checking: (end && workspace.checks.underway().includes(end.id)) || undefined,
  };
}

export function usageOf(events: readonly EventRecord[]): Usage {
  return events.reduce(
    (sum, event) => (event.type === "message" ? addUsage(sum, event.usage) : sum),
    noUsage,
  );
}

export function promptView({
  text,
  attachments = [],
  images,
  retry,
}: PromptBody): Pick<TurnView, "prompt" | "attachments" | "images" | "retry"> {
  return {
    prompt: text,
    attachments: attachments.map(({ path, lines }) => ({ path, lines })),
    images: images?.length,
    retry,
  };
}

/** What the chat shows of an event inside a turn, if anything. */
export function itemOf(event: Message | CaptureRecord): TurnItem | undefined {
  const { id } = event;
  switch (event.kind) {
    case "answer":
      return {
        kind: "answer",
        id,
        text: event.body.text,
        reasoning: event.body.reasoning,
        cut: event.body.cut,
        context: event.body.context,
      };
    case "tool":
      return toolItem(event.body.call, event.body);
    case "notice":
      return { kind: "notice", id, topic: event.body.topic, text: event.body.text };
    case "summary":
      return { kind: "summary", id, text: event.body.text };
    case "configuration":
    case "prompt":
    case "turn":
      return undefined;
    default:
      return event.changed > 0
        ? { kind: "capture", id, author: event.author, changed: event.changed }
        : undefined;
  }
}

/** The calls that a dead host or a fork left without a result. */
function unanswered(messages: Message[]): TurnItem[] {
  const answered = new Set(messages.flatMap(({ kind, body }) => (kind === "tool" ? [body.call.id] : [])));
  const calls = messages.flatMap(({ kind, body }) => (kind === "answer" ? body.calls : []));
  return calls
    .filter(({ id }) => !answered.has(id))
    .map((call) => toolItem(call, { status: "interrupted", output: "" }));
}
