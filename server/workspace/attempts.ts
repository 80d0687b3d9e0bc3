import { type AttemptStatus, isUnderway } from "../protocol/comparison.ts";
import type { Workspace } from "./workspace.ts";

interface Attempt {
  status: AttemptStatus;
  stopping: AbortController;
  ended: Promise<void>;
  end(): void;
}

/** Where each of the ways being tried stands. The log holds what they did; this holds only what they are doing. */
export class Attempts {
  readonly #byThread = new Map<string, Attempt>();

  constructor(private readonly workspace: Workspace) {
    workspace.onRecorded((records) => {
      for (const record of records) {
        // A running turn cannot be dropped, but a fork that is queued or being checked can.
        if (record.type === "status" && record.status === "abandoned") void this.stop(record.thread);
        if (record.type === "message" && record.kind === "prompt") this.#forgetIfOver(record.thread);
      }
    });
  }

  /** Queues a fork, and returns the signal that stops it. */
  add(thread: string): AbortSignal {
    const stopping = new AbortController();
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#byThread.set(thread, { status: { thread, state: "queued" }, stopping, ended, end });
    this.workspace.clients.announce("changed", {});
    return stopping.signal;
  }

  update(status: AttemptStatus): void {
    const attempt = this.#byThread.get(status.thread);
    if (!attempt) return;
    attempt.status = status;
    if (!isUnderway(status)) attempt.end();
    this.workspace.clients.announce("changed", {});
  }

  /** How a way ended says nothing about the turns that follow on its thread. */
  #forgetIfOver(thread: string): void {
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
