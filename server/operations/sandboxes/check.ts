import { atOnce } from "../../base/at-once.ts";
import { findThread, tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { CheckResult } from "../../protocol/comparison.ts";
import { sideBySideLimits } from "../../protocol/operations/sandboxes.ts";
import type { CheckRecord } from "../../protocol/records.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { commandAccess, openSandbox } from "../../workspace/sandboxes.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const CHECK_TIMEOUT_MS = 30 * 60_000;

export async function check(
  context: Context,
  { command, threads: names }: Parsed<"check">,
): Promise<Value<"check">> {
  const { workspace, signal } = context;
  const { history, turns } = workspace;
  const threads = [...new Set(names.map((name) => findThread(history, name)))];
  for (const thread of threads) turns.requireThreadFree(thread);
  if (threads.includes(history.current)) await workspace.lock((folder) => folder.saveAndCapture(signal));
  return atOnce(sideBySideLimits.atOnceByDefault, threads, async (thread) => ({
    thread: thread.name,
    ...(await runCheck(context, thread, command)),
  }));
}

/** Runs a command on the files of a thread's tip and logs the result. What it changes in them is not captured. */
export async function runCheck(context: Context, thread: Thread, command: string): Promise<CheckResult> {
  const { workspace, signal } = context;
  signal.throwIfAborted();
  const capture = tipOf(workspace.history, thread).id;
  const sandbox = await openSandbox(context, thread, "scratch");
  const { ended, exitCode, durationMs, output } = await sandbox
    .run({ command, ...commandAccess(context), signal, timeoutMs: CHECK_TIMEOUT_MS })
    .finally(() => sandbox.release());
  signal.throwIfAborted();
  const text =
    ended === "timeout" ? `${output}\n[stopped after ${CHECK_TIMEOUT_MS / 60_000} minutes]` : output;
  const result = { capture, time: Date.now(), command, exitCode, durationMs };
  const record: CheckRecord = { type: "check", ...result, output: workspace.putText(text) };
  await workspace.record(() => [record]);
  return { ...result, output: text };
}

/** The latest check of the files that a thread has now. */
export async function latestCheck(
  { history, objects }: Workspace,
  thread: Thread,
): Promise<CheckResult | undefined> {
  const tip = tipOf(history, thread);
  const record = history.checks.findLast(({ capture: id }) => {
    const capture = history.capture(id);
    // Two threads with the same files can still differ in what they installed.
    return capture?.tree === tip.tree && capture.thread === tip.thread;
  });
  if (!record) return undefined;
  const { type: _, output, ...result } = record;
  return { ...result, output: (await objects.readBlob(output)).toString() };
}
