import { findThread } from "../../history/lookup.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import type { RunningTurn } from "../../workspace/running-turns.ts";

type Run = Pick<RunningTurn, "thread" | "cancel">;

const runsOf = (): Set<Run> => new Set();

export async function cancel({ workspace }: Context, params: Parsed<"cancel">): Promise<Value<"cancel">> {
  const { id } = findThread(workspace.history, params.thread);
  const candidates = [...workspace.turns.all(), ...workspace.state(runsOf)];
  const run = candidates.find(({ thread }) => thread === id);
  await run?.cancel();
  return { cancelled: run !== undefined };
}

/** Lets a run be cancelled from its first moment, such as while it waits for a slow first capture. */
export async function cancellable<Result>(
  context: Context,
  thread: string,
  work: (context: Context, cancel: Run["cancel"]) => Promise<Result>,
): Promise<Result> {
  const runs = context.workspace.state(runsOf);
  const stop = new AbortController();
  const run: Run = {
    thread,
    async cancel() {
      stop.abort();
      await Promise.allSettled([done]);
    },
  };
  runs.add(run);
  const done = work({ ...context, signal: AbortSignal.any([context.signal, stop.signal]) }, run.cancel);
  return done.finally(() => runs.delete(run));
}
