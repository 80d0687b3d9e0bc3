import type { History } from "../../history/history.ts";
import { eventsBetween, isAncestor } from "../../history/lineage.ts";
import { findTarget, onThread } from "../../history/lookup.ts";
import { outsideAgentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import type { AgentIdentity, Conversation } from "../../protocol/operations/turns.ts";
import type { EventRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Alternatives, TurnView } from "../../protocol/turn-view.ts";
import { turnsAmong, usageOf, viewOf } from "../../turns/views.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { answeredUnder } from "./pinning.ts";

export async function conversation(
  context: Context,
  { target, parent, from = 0 }: Parsed<"conversation">,
): Promise<Conversation> {
  const { workspace } = context;
  const { thread, capture } = viewpoint(workspace, target, parent);
  const earlier = capture !== thread.tip;
  const events = eventsBetween(workspace.history, thread.root, earlier ? capture : thread.head);
  // Taken before any wait, so that a turn which ends meanwhile is not shown as neither running nor over.
  const live = earlier ? undefined : workspace.turns.onThread(thread.id)?.view;
  const versions = new Versions(workspace.history, thread);
  const outside = outsideAgentOf(workspace.history, thread);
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
    agent: outside && !outside.observed ? undefined : await identityOf(context, thread, events),
    outside,
    rewound: versions.rewound(),
  };
}

function viewpoint(
  { history, turns }: Workspace,
  name: string | undefined,
  parent: string | undefined,
): { thread: Thread; capture: string | null } {
  if (name === undefined) {
    const { current, present } = history;
    // A turn in a scratch sandbox leaves the folder behind, and its chat is still the one to show.
    return { thread: current, capture: turns.onThread(current.id) ? current.tip : (present?.id ?? null) };
  }
  const target = findTarget(history, name);
  if (target.type === "thread") return { thread: target.thread, capture: target.thread.tip };
  const { capture } = target;
  const { thread } = onThread(history, target, parent);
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

/** The versions of turns, as seen from one thread. All versions of a turn name the first as their original. */
export class Versions {
  readonly #byOriginal = new Map<string, Thread[]>();

  constructor(
    private readonly history: History,
    private readonly seenFrom: Thread,
  ) {
    for (const thread of history.threads()) {
      if (thread.alternativeOf === undefined) continue;
      this.#byOriginal.set(thread.alternativeOf, [
        ...(this.#byOriginal.get(thread.alternativeOf) ?? []),
        thread,
      ]);
    }
  }

  /** Of the turn that begins with `first`. */
  of(first: EventRecord): Alternatives | undefined {
    const home = this.history.thread(first.thread);
    return home && this.#list(originalOf(this.history, first), home);
  }

  /** Of the turn that the thread was rewound to before, while it has none in its place. */
  rewound(): Alternatives | undefined {
    const { alternativeOf, turns } = this.seenFrom;
    return alternativeOf !== undefined && turns === 0 ? this.#list(alternativeOf, this.seenFrom) : undefined;
  }

  #list(original: string, shown: Thread): Alternatives | undefined {
    const others = this.#byOriginal.get(original);
    const first = others && this.history.thread(firstEventOf(this.history, original)?.thread);
    if (!others || !first) return undefined;
    const worthShowing = (thread: Thread): boolean =>
      thread === shown || ((thread.turns > 0 || thread.edited) && thread.status !== "abandoned");
    const threads = [first, ...others.filter(worthShowing)];
    if (threads.length < 2) return undefined;
    return {
      threads: threads.map(
        (thread) => (thread === shown ? this.seenFrom : this.#lastShownIn(thread, others)).id,
      ),
      index: threads.indexOf(shown),
    };
  }

  /** Where the person last was in one version of a turn, which can be any thread that goes on from it. */
  #lastShownIn(version: Thread, versions: Thread[]): Thread {
    const { history } = this;
    const start = history.capture(versions[0]?.base);
    const isWithin = (thread: Thread | undefined): boolean => {
      if (!start || !thread || thread === version || versions.includes(thread)) return thread === version;
      return (
        thread.base !== start.id &&
        isWithin(history.thread(thread.parent)) &&
        isAncestor(history, start, history.capture(thread.base))
      );
    };
    const shown = [...history.shownAt].filter(([thread]) => thread.status !== "abandoned");
    return shown.sort((a, b) => b[1] - a[1]).find(([thread]) => isWithin(thread))?.[0] ?? version;
  }
}

/** The id of the first version of the turn that begins with `first`. */
export function originalOf(history: History, first: EventRecord): string {
  const home = history.thread(first.thread);
  let earlier = history.event(first.parent);
  while (earlier?.type === "capture" && earlier.thread === first.thread)
    earlier = history.event(earlier.parent);
  const opensThread = earlier?.thread !== first.thread;
  return (opensThread ? home?.alternativeOf : undefined) ?? first.turn ?? "";
}

export function firstEventOf(history: History, turn: string): EventRecord | undefined {
  for (const event of history.events()) if (event.turn === turn) return event;
  return undefined;
}
