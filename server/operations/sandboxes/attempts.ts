import { findThread } from "../../history/lookup.ts";
import { type AttemptStatus, isUnderway } from "../../protocol/comparison.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export function attempts({ workspace }: Context): Value<"attempts"> {
  return attemptsOf(workspace)
    .all()
    .map((status) => ({ ...status, name: findThread(workspace.history, status.thread).name }));
}

export async function stopAttempt(
  { workspace }: Context,
  params: Parsed<"stopAttempt">,
): Promise<Value<"stopAttempt">> {
  return { stopped: await attemptsOf(workspace).stop(findThread(workspace.history, params.thread).id) };
}

export function attemptsOf(workspace: Workspace): Attempts {
  return workspace.state(createAttempts);
}

function createAttempts(workspace: Workspace): Attempts {
  const board = new Attempts(() => workspace.announce("changed", {}));
  workspace.onRecorded((records) => {
    for (const record of records) {
      // A running turn cannot be dropped, but a fork that is queued or being checked can.
      if (record.type === "status" && record.status === "abandoned") void board.stop(record.thread);
      if (record.type === "message" && record.kind === "prompt") board.forgetIfOver(record.thread);
    }
  });
  return board;
}

interface Attempt {
  status: AttemptStatus;
  stopping: AbortController;
  ended: Promise<void>;
  end(): void;
}

/** Where each of the ways being tried stands. The log holds what they did; this holds only what they are doing. */
class Attempts {
  readonly lasting = true;
  readonly #byThread = new Map<string, Attempt>();

  constructor(private readonly onChange: () => void) {}

  /** Queues a fork, and returns the signal that stops it. */
  add(thread: string): AbortSignal {
    const stopping = new AbortController();
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#byThread.set(thread, { status: { thread, state: "queued" }, stopping, ended, end });
    this.onChange();
    return stopping.signal;
  }

  update(status: AttemptStatus): void {
    const attempt = this.#byThread.get(status.thread);
    if (!attempt) return;
    attempt.status = status;
    if (!isUnderway(status)) attempt.end();
    this.onChange();
  }

  /** How a way ended says nothing about the turns that follow on its thread. */
  forgetIfOver(thread: string): void {
    const status = this.status(thread);
    if (status && !isUnderway(status)) this.#byThread.delete(thread);
  }

  status(thread: string): AttemptStatus | undefined {
    return this.#byThread.get(thread)?.status;
  }

  all(): AttemptStatus[] {
    return [...this.#byThread.values()].map(({ status }) => status);
  }

  /** Resolves once it has stopped. False if it was not under way. */
  async stop(thread: string): Promise<boolean> {
    const attempt = this.#byThread.get(thread);
    if (!attempt || !isUnderway(attempt.status)) return false;
    attempt.stopping.abort();
    if (attempt.status.state === "queued") this.update({ thread, state: "cancelled" });
    await attempt.ended;
    return true;
  }
}
