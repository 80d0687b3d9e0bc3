import { atOnce } from "../../base/at-once.ts";
import { findThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { AttemptStatus, Comparison } from "../../protocol/comparison.ts";
import { toErrorValue } from "../../protocol/errors.ts";
import { sideBySideLimits } from "../../protocol/operations/sandboxes.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { newId, newOperation } from "../../workspace/records.ts";
import { startFork } from "../threads/fork.ts";
import { newFork } from "../threads/new-fork.ts";
import { prepareScratchFork } from "../threads/scratch-fork.ts";
import { run } from "../turns/run.ts";
import { runCheck } from "./check.ts";
import { compareThreads } from "./compare.ts";
import { nameWays, type Way, waysOf } from "./ways.ts";

interface Fork {
  thread: Thread;
  prompt: string;
}

/** One way's failure is part of the comparison, and stops no other. */
export async function tryWays(context: Context, params: Parsed<"tryWays">): Promise<Comparison> {
  const { workspace } = context;
  const { attempts } = workspace;
  const forks = await forkEach(context, waysOf(params), params);
  const queued = forks.map((fork) => ({ ...fork, stopped: attempts.add(fork.thread.id) }));
  await atOnce(params.limit ?? sideBySideLimits.atOnceByDefault, queued, async ({ stopped, ...fork }) => {
    const own = { ...context, signal: AbortSignal.any([context.signal, stopped]) };
    attempts.update({ thread: fork.thread.id, ...(await tryOne(own, fork, params)) });
  });
  return compareThreads(
    workspace,
    forks.map(({ thread }) => thread),
  );
}

/** Logs all of the forks, or none. */
async function forkEach(context: Context, ways: Way[], params: Parsed<"tryWays">): Promise<Fork[]> {
  const { workspace, client } = context;
  const { history } = workspace;
  const { source, pinnedAt } = await workspace.lock((folder) => startFork(context, folder, params));
  const shared = {
    ...(await prepareScratchFork(context, source, source.capture, params.mode)),
    knowledge: params.knowledge,
    attempt: newId(),
    pinnedAt,
  };
  return workspace.lock(async () => {
    const named = nameWays(history, ways);
    const records = named.map(({ name, model, instructions }) =>
      newFork(history, source, { author: client.author, name, settings: { ...shared, model, instructions } }),
    );
    const statuses = records.map(({ id }) => ({ thread: id, status: "abandoned" as const }));
    await workspace.record(() => [
      ...records,
      newOperation("tryWays", `try ${ways.length} ways`, { statuses }),
    ]);
    return named.map(({ name, prompt }) => ({ thread: findThread(history, name), prompt }));
  });
}

async function tryOne(
  context: Context,
  { thread, prompt }: Fork,
  { check, approve }: Parsed<"tryWays">,
): Promise<Omit<AttemptStatus, "thread">> {
  const { attempts } = context.workspace;
  try {
    context.signal.throwIfAborted();
    attempts.update({ thread: thread.id, state: "running" });
    const { status } = await run(context, { prompt, thread: thread.id, approve });
    if (status === "cancelled" || check === undefined) return { state: status };
    attempts.update({ thread: thread.id, state: "checking" });
    return { state: "completed", passed: (await runCheck(context, thread, check)).exitCode === 0 };
  } catch (error) {
    return context.signal.aborted ? { state: "cancelled" } : { state: "failed", error: toErrorValue(error) };
  }
}
