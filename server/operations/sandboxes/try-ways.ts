import { atOnce } from "../../base/at-once.ts";
import type { History } from "../../history/history.ts";
import { findThread, tipOf } from "../../history/lookup.ts";
import { agentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import type { AttemptStatus, Comparison } from "../../protocol/comparison.ts";
import { Failure, toErrorValue } from "../../protocol/errors.ts";
import { OWN_AGENT } from "../../protocol/hosted-agents.ts";
import { limitExceeded } from "../../protocol/limits.ts";
import { type SandboxOverview, sideBySideLimits, type Variant } from "../../protocol/operations/sandboxes.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { requireAgent } from "../../workspace/context.ts";
import { newId, newOperation, requireFreeName } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { newFork, prepareScratchFork, startFork } from "../threads/fork.ts";
import { run } from "../turns/run.ts";
import { compareThreads } from "./compare.ts";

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
  for (const { agent } of ways) requireAgent(context, agent, params.mode === "stub");
  const inherited = agentOf(history, source.thread).name;
  if (!params.yes && ways.some(({ agent = inherited }) => agent !== OWN_AGENT))
    await requireConfinedAgents(workspace);
  const shared = {
    ...(await prepareScratchFork(context, source, source.capture, params.mode)),
    knowledge: params.knowledge,
    attempt: newId(),
    pinnedAt,
  };
  return workspace.lock(async () => {
    const named = nameWays(history, ways);
    const records = named.map(({ name, agent, model, instructions }) =>
      newFork(history, source, {
        author: client.author,
        name,
        settings: { ...shared, agent, model, instructions },
      }),
    );
    const statuses = records.map(({ id }) => ({ thread: id, status: "abandoned" as const }));
    await workspace.record(() => [
      ...records,
      newOperation("tryWays", `try ${ways.length} ways`, { statuses }),
    ]);
    return named.map(({ name, prompt }) => ({ thread: findThread(history, name), prompt }));
  });
}

async function requireConfinedAgents({ scratch }: Workspace): Promise<void> {
  const { info } = await scratch.confinement();
  if (info.name !== "none") return;
  throw new Failure(
    "confirmation_required",
    `Each agent gets its own copy of the files, but nothing keeps it from reaching the real folder: ${info.reason}.`,
    `${info.hint} To go ahead without confinement, repeat it with --yes.`,
  );
}

async function tryOne(
  context: Context,
  { thread, prompt }: Fork,
  { check, approve }: Parsed<"tryWays">,
): Promise<Omit<AttemptStatus, "thread">> {
  const { attempts, checks, history } = context.workspace;
  try {
    context.signal.throwIfAborted();
    attempts.update({ thread: thread.id, state: "running" });
    const { status } = await run(context, { prompt, thread: thread.id, approve });
    if (status === "cancelled" || check === undefined) return { state: status };
    attempts.update({ thread: thread.id, state: "checking" });
    const { exitCode } = await checks.check(context, tipOf(history, thread), { command: check, thread });
    return { state: "completed", passed: exitCode === 0 };
  } catch (error) {
    return context.signal.aborted ? { state: "cancelled" } : { state: "failed", error: toErrorValue(error) };
  }
}

export function attempts({ workspace }: Context): Value<"attempts"> {
  return workspace.attempts
    .all()
    .map((status) => ({ ...status, name: findThread(workspace.history, status.thread).name }));
}

export async function stopAttempt(
  { workspace }: Context,
  params: Parsed<"stopAttempt">,
): Promise<Value<"stopAttempt">> {
  return { stopped: await workspace.attempts.stop(findThread(workspace.history, params.thread).id) };
}

type Way = Variant & { prompt: string };

/** Every prompt with every agent, model and every variant. What a variant says wins. */
function waysOf({ prompts = [], agents = [], models = [], variants = [] }: Parsed<"tryWays">): Way[] {
  const choices: Variant[][] = [
    prompts.map((prompt) => ({ prompt })),
    agents.map((agent) => ({ agent })),
    models.map((model) => ({ model })),
    variants,
  ];
  const given = choices.filter((options) => options.length > 0);
  const count = given.reduce((product, options) => product * options.length, 1);
  if (count > sideBySideLimits.threads) {
    throw limitExceeded(
      "The number of ways",
      sideBySideLimits.threads,
      "Give fewer prompts, agents, models or variants.",
    );
  }
  if (count < 2) {
    const hint = "Give two or more prompts, agents, models or variants.";
    throw new Failure("invalid_argument", "There have to be at least two ways to try.", hint);
  }
  return given
    .reduce((ways, options) => ways.flatMap((way) => options.map((option) => ({ ...way, ...option }))))
    .map(({ prompt, ...way }, index) => {
      if (prompt !== undefined) return { ...way, prompt };
      throw new Failure(
        "invalid_argument",
        `Way ${index + 1} has no prompt.`,
        "Give one for all, or one in each variant.",
      );
    });
}

/** Gives each way the name that it asked for, or else one like `try-2.1`, for the first way of the second attempt. */
function nameWays(history: History, ways: Way[]): (Way & { name: string })[] {
  const wanted = ways.flatMap(({ name }) => (name === undefined ? [] : requireFreeName(history, name)));
  const twice = wanted.find((name, index) => wanted.indexOf(name) !== index);
  if (twice !== undefined) {
    throw new Failure(
      "invalid_argument",
      `Two ways are named "${twice}".`,
      "Give each its own name, or none.",
    );
  }
  const taken = [...history.threads().map(({ name }) => name), ...wanted];
  let attempt = 1;
  while (taken.some((name) => name.startsWith(`try-${attempt}.`))) attempt++;
  return ways.map((way, index) => ({ ...way, name: way.name ?? `try-${attempt}.${index + 1}` }));
}

export async function sandboxes({ workspace }: Context): Promise<SandboxOverview> {
  const { scratch } = workspace;
  const { info } = await scratch.confinement();
  await scratch.settled();
  const leftOut: SandboxOverview["leftOut"] = [];
  for (const { id, name } of workspace.history.threads()) {
    const paths = await scratch.layers.listed(id);
    if (paths.length > 0) leftOut.push({ thread: name, directory: scratch.layers.keptDirectory(id), paths });
  }
  return { confinement: info, pool: scratch.pool.counts(), leftOut };
}
