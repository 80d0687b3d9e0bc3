import { Queue } from "../base/queue.ts";
import type { Thread } from "../history/thread.ts";
import { Failure } from "../protocol/errors.ts";
import type { Author } from "../protocol/records.ts";
import type { TurnView } from "../protocol/turn-view.ts";
import { person } from "./records.ts";
import type { Workspace } from "./workspace.ts";

/** What the workspace has to know of a turn. `turns/turn.ts` has its life. */
export interface RunningTurn {
  readonly id: string;
  readonly thread: Thread;
  readonly sandbox: "workspace" | "scratch";
  readonly author: Author;
  /** Whether its agent may be changing files at this moment. */
  readonly isWriting: boolean;
  /** Set when its agent only reports through hooks, so that Forkpoint cannot stop it. */
  readonly external?: true;
  /** With an outside agent: the paths that its tools have named. A change to any other may not be its work. */
  readonly named?: ReadonlySet<string>;
  /** What it has streamed so far, for a window that comes late. */
  readonly view?: TurnView;
  /** Ends the turn, and resolves once its last capture is recorded. Never call it with the folder's lock held. */
  cancel(): Promise<void>;
}

/**
 * Whose work the folder's pending changes are. Where several agents write, it is the one on the current thread,
 * or else the one that reported last.
 */
export function authorOfChanges(turnsInFolder: RunningTurn[], current: Thread): Author {
  const writing = turnsInFolder.filter(({ isWriting }) => isWriting);
  return (writing.find(({ thread }) => thread === current) ?? writing.at(-1))?.author ?? person;
}

const RETRY_MS = 5000;

/** The turns that are open now, and those that are about to be. */
export class RunningTurns {
  readonly #open = new Set<RunningTurn>();
  readonly #requested = new Set<Pick<RunningTurn, "thread" | "cancel">>();
  readonly #mixed = new WeakSet<RunningTurn>();
  /** Ends each turn whose last capture could not be written. */
  readonly #overdue = new Set<() => Promise<unknown>>();
  readonly #retries = new Queue();

  constructor(private readonly workspace: Workspace) {}

  add(turn: RunningTurn): void {
    this.#open.add(turn);
    const together = this.inFolder();
    if (together.length > 1) for (const each of together) this.#mixed.add(each);
    this.workspace.clients.announce("changed", {});
  }

  remove(turn: RunningTurn): void {
    if (!this.#open.delete(turn)) return;
    this.workspace.checks.checkLastTurn(turn.thread);
    this.workspace.clients.announce("changed", {});
  }

  noteActivity(turn: RunningTurn): void {
    if (this.#open.delete(turn)) this.#open.add(turn);
  }

  /** By when each began or last reported, oldest first. */
  all(): RunningTurn[] {
    return [...this.#open];
  }

  onThread(id: string): RunningTurn | undefined {
    return this.all().find(({ thread }) => thread.id === id);
  }

  inFolder(): RunningTurn[] {
    return this.all().filter(({ sandbox }) => sandbox === "workspace");
  }

  /** Whether a turn shared the folder with another, so that its changes may not all be its own. */
  isMixed(turn: RunningTurn): boolean {
    return this.#mixed.has(turn);
  }

  /** Runs the work of a turn so that it can be cancelled before it has begun, such as during a slow first capture. */
  cancellable<Result>(
    thread: Thread,
    work: (cancelled: AbortSignal, cancel: () => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    const stop = new AbortController();
    const cancel = async (): Promise<void> => {
      stop.abort();
      await Promise.allSettled([done]);
    };
    const request = { thread, cancel };
    this.#requested.add(request);
    const done = work(stop.signal, cancel);
    return done.finally(() => this.#requested.delete(request));
  }

  /** False when the thread has no turn to cancel. */
  async cancel(thread: Thread): Promise<boolean> {
    const turn = [...this.#open, ...this.#requested].find((each) => each.thread === thread);
    await turn?.cancel();
    return turn !== undefined;
  }

  /** Keeps trying to end a turn, as on a full disk. It stays open meanwhile, so its changes stay its agent's. */
  endLater(end: () => Promise<unknown>): void {
    this.#overdue.add(end);
    const timer = setInterval(() => {
      if (!this.#overdue.has(end) || this.workspace.activity.stopping.aborted) clearInterval(timer);
      else this.workspace.inBackground("Ending a turn", () => this.endOverdue().catch(() => undefined));
    }, RETRY_MS).unref();
  }

  /** Throws what still keeps a turn from ending. */
  async endOverdue(): Promise<void> {
    if (this.#overdue.size === 0) return;
    await this.#retries.run(async () => {
      for (const end of this.#overdue) {
        await end();
        this.#overdue.delete(end);
      }
    });
  }

  /** Nothing may rewrite the folder under a turn that works in it. */
  requireFolderFree(): void {
    const [turn] = this.inFolder();
    if (!turn) return;
    const agent = turn.author.type === "agent" ? turn.author.name : "an agent";
    throw new Failure(
      "thread_busy",
      `A turn of ${agent} is running in the folder.`,
      turn.external
        ? `Wait for it, or to go on anyway close it with \`forkpoint cancel\`, which does not stop ${agent} itself.`
        : "Wait for it, stop it with `forkpoint cancel`, or fork with `--sandbox scratch`.",
    );
  }

  requireThreadFree(thread: { id: string; name: string }): void {
    if (!this.onThread(thread.id)) return;
    throw new Failure(
      "thread_busy",
      `A turn is running on "${thread.name}".`,
      "Wait for it, or stop it with `forkpoint cancel`.",
    );
  }

  requireNone(): void {
    this.requireFolderFree();
    for (const { thread } of this.#open) this.requireThreadFree(thread);
  }
}
