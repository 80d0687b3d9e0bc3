import { Failure } from "../protocol/errors.ts";
import type { Author } from "../protocol/records.ts";

export interface RunningTurn {
  readonly id: string;
  readonly thread: string;
  readonly sandbox: "workspace" | "scratch";
  readonly author: Author;
  /** Whether changes in the folder are this turn's doing right now, and not the person's. */
  acting: boolean;
  /** It is another agent's, which Forkpoint cannot stop. */
  readonly external?: true;
  /** How to get past it, where `forkpoint cancel` is not the whole answer. */
  readonly hint?: string;
  /** Ends the turn, and resolves once its last capture is recorded. Never call it from the folder's queue. */
  cancel(): Promise<void>;
}

/** The turns that are open now: Forkpoint's own, and those of other agents. */
export class RunningTurns {
  readonly #turns = new Set<RunningTurn>();

  readonly #mixed = new Set<string>();

  constructor(private readonly onChange: () => void) {}

  add(turn: RunningTurn): void {
    this.#turns.add(turn);
    const together = this.inFolder();
    if (together.length > 1) for (const { id } of together) this.#mixed.add(id);
    this.onChange();
  }

  remove(turn: RunningTurn): void {
    if (this.#turns.delete(turn)) this.onChange();
  }

  /** Oldest first. */
  all(): RunningTurn[] {
    return [...this.#turns];
  }

  onThread(thread: string): RunningTurn | undefined {
    return this.all().find((turn) => turn.thread === thread);
  }

  inFolder(): RunningTurn[] {
    return this.all().filter((turn) => turn.sandbox === "workspace");
  }

  /** Whether a turn shared the folder with another, so that its changes may not all be its own. */
  isMixed(turn: string): boolean {
    return this.#mixed.has(turn);
  }

  /** Nothing may rewrite the folder under a turn that works in it. */
  requireFolderFree(): void {
    const [turn] = this.inFolder();
    if (!turn) return;
    const who = turn.author.type === "agent" ? turn.author.name : "an agent";
    throw new Failure(
      "thread_busy",
      `A turn of ${who} is running in the folder.`,
      turn.hint ?? "Wait for it, stop it with `forkpoint cancel`, or fork with `--sandbox scratch`.",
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
}
