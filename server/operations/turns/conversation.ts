import { eventsBetween } from "../../history/lineage.ts";
import { findTarget, onThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { AgentIdentity, Conversation } from "../../protocol/operations/turns.ts";
import type { EventRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { TurnView } from "../../protocol/turn-view.ts";
import { turnsAmong, usageOf, viewOf } from "../../turns/views.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { Versions } from "./alternatives.ts";
import { answeredUnder } from "./pinning.ts";

export async function conversation(
  context: Context,
  { target, from = 0 }: Parsed<"conversation">,
): Promise<Conversation> {
  const { workspace } = context;
  const { thread, capture } = viewpoint(workspace, target);
  const earlier = capture !== thread.tip;
  const events = eventsBetween(workspace.history, thread.root, earlier ? capture : thread.head);
  // Taken before any wait, so that a turn which ends meanwhile is not shown as neither running nor over.
  const live = earlier ? undefined : workspace.turns.onThread(thread.id)?.view;
  const versions = new Versions(workspace.history, thread);
  const turns: TurnView[] = [];
  const all = [...turnsAmong(events)];
  for (const [id, turn] of all.slice(from)) {
    const view = id === live?.id && live.live ? live : await viewOf(workspace, turn);
    turns.push({ ...view, alternatives: versions.of(turn[0]) });
  }
  return {
    thread: thread.id,
    name: thread.name,
    capture,
    earlier,
    turns,
    omitted: all.length - turns.length,
    usage: usageOf(events),
    agent: await identityOf(context, thread, events),
    rewound: versions.rewound(),
  };
}

function viewpoint(
  { history, turns }: Workspace,
  name: string | undefined,
): { thread: Thread; capture: string | null } {
  if (name === undefined) {
    const { current, present } = history;
    // A turn in a scratch sandbox leaves the folder behind, and its chat is still the one to show.
    return { thread: current, capture: turns.onThread(current.id) ? current.tip : (present?.id ?? null) };
  }
  const target = findTarget(history, name);
  if (target.type === "thread") return { thread: target.thread, capture: target.thread.tip };
  const { capture } = target;
  const { thread } = onThread(history, target);
  const maker = history.thread(capture.thread);
  // A new thread starts at a capture of the thread before, and has nothing to show for it.
  return { thread: maker && thread.root === capture.id ? maker : thread, capture: capture.id };
}

async function identityOf(
  { workspace, client }: Context,
  thread: Thread,
  events: EventRecord[],
): Promise<AgentIdentity | undefined> {
  const answered = await answeredUnder(workspace, events);
  const { model, provider, instructions } = answered?.configuration ?? {};
  if (model !== undefined && answered?.thread === thread.id)
    return { model, provider, instructions, pinned: true };
  const next = thread.settings.model ?? model ?? client.access.endpoints[0]?.model;
  if (next === undefined) return undefined;
  return {
    model: next,
    provider: next === model ? provider : undefined,
    instructions: thread.settings.instructions ?? instructions,
    pinned: false,
  };
}
