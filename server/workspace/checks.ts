/** Runs check commands in scratch sandboxes: those that are asked for, and the standing check after each turn. */
import { stripVTControlCharacters } from "node:util";
import type { History } from "../history/history.ts";
import { baselineOf } from "../history/lineage.ts";
import type { Thread } from "../history/thread.ts";
import type { CheckResult } from "../protocol/comparison.ts";
import { isUnderway } from "../protocol/comparison.ts";
import { inSentence } from "../protocol/phrases.ts";
import type { CaptureRecord, CheckRecord } from "../protocol/records.ts";
import type { Snapshot } from "../protocol/snapshot.ts";
import type { Verdict } from "../protocol/views.ts";
import type { Lent } from "../sandbox/scratch/ignored-files.ts";
import type { Client, Context } from "./context.ts";
import { requireSandbox } from "./context.ts";
import { commandAccess, requireConfinement, sandboxKind } from "./sandboxes.ts";
import type { Workspace } from "./workspace.ts";

const TIMEOUT_MS = 30 * 60_000;
/** Turns that wait for the standing check. Older ones go unchecked. */
const MAX_WAITING = 20;
const WITHHELD_NAMED = 10;

export interface CheckRequest {
  command: string;
  /** A thread whose installs and left-out files it is to have, if that thread has worked in a scratch sandbox. */
  thread?: Thread;
  isStanding?: boolean;
}

export type CheckRun = Pick<CheckResult, "exitCode" | "durationMs" | "output">;

export class Checks {
  readonly #running = new Set<{ capture: CaptureRecord }>();
  /** The newest is last, and goes first. It stays here until it has a verdict. */
  #waiting: CaptureRecord[] = [];
  #standing: { capture: CaptureRecord; stop: AbortController; ended: Promise<unknown> } | undefined;
  #isWorking = false;

  constructor(private readonly workspace: Workspace) {}

  /** The ids of the captures that are being checked, or wait for the standing check. */
  underway(): string[] {
    const all = [...this.#waiting, ...Array.from(this.#running, ({ capture }) => capture)];
    return [...new Set(all.map(({ id }) => id))];
  }

  /** Checks a capture's files and logs the verdict. What the command changes in them is thrown away. */
  async check(context: Context, capture: CaptureRecord, request: CheckRequest): Promise<CheckResult> {
    const { workspace } = this;
    const entry = { capture };
    this.#running.add(entry);
    workspace.clients.announce("changed", {});
    try {
      const { output, ...run } = await this.run(context, capture, request);
      const result = { capture: capture.id, time: Date.now(), command: request.command, ...run };
      const record: CheckRecord = { type: "check", ...result, output: workspace.putText(output) };
      await workspace.record(() => [record]);
      return { ...result, output };
    } finally {
      this.#running.delete(entry);
      workspace.clients.announce("changed", {});
    }
  }

  /** The same for any files, without logging it. */
  async run(
    context: Context,
    snapshot: Snapshot,
    { command, thread, isStanding }: CheckRequest,
  ): Promise<CheckRun> {
    const { client, signal } = context;
    const { workspace } = this;
    signal.throwIfAborted();
    requireSandbox(client, "scratch");
    if (thread?.settings.stub) await requireConfinement(workspace);
    const hasOwnFiles =
      thread && sandboxKind(workspace, thread) === "scratch" && workspace.scratch.layers.has(thread.id);
    if (hasOwnFiles && !isStanding) await this.giveWayOn(thread);
    const sandbox = await workspace.scratch.open({
      thread: hasOwnFiles ? thread.id : undefined,
      snapshot,
      lend: client.access.lend,
    });
    const {
      ended,
      exitCode,
      durationMs,
      output: raw,
    } = await sandbox
      .run({ command, ...commandAccess(context), signal, lowPriority: isStanding, timeoutMs: TIMEOUT_MS })
      .finally(() => sandbox.release());
    signal.throwIfAborted();
    // Colours could split a secret, so it is looked for again.
    const output = workspace.secrets.hide(stripVTControlCharacters(raw));
    const isPresent = snapshot.tree === workspace.history.present?.tree;
    const remarks = [
      !isPresent && !hasOwnFiles && sandbox.lent.paths.length > 0 && `[${lentRemark(sandbox.lent.paths)}]`,
      ended === "timeout" && `[stopped after ${TIMEOUT_MS / 60_000} minutes]`,
      exitCode !== 0 && withheldRemark(sandbox.lent),
    ].filter(Boolean);
    return {
      exitCode,
      durationMs,
      output: remarks.length > 0 ? [output.trimEnd(), ...remarks].join("\n").trimStart() : output,
    };
  }

  /** Frees a thread's sandbox, if the standing check has it. That check starts again in another. */
  async giveWayOn(thread: Thread): Promise<void> {
    if (this.#standing?.capture.thread !== thread.id) return;
    this.#standing.stop.abort();
    await this.#standing.ended;
  }

  /** Ends the standing check, and forgets the turns that wait for it. */
  stopStanding(): void {
    this.#waiting = [];
    this.#standing?.stop.abort();
  }

  /** Has the standing check judge a thread's last turn, if that changed files and nothing came after it. */
  checkLastTurn(thread: Thread): void {
    const { workspace } = this;
    const capture = workspace.history.capture(thread.tip);
    const attempt = workspace.attempts.status(thread.id);
    const command = this.#owner()?.check;
    // Ways that are being tried have a check of their own.
    if (!command || capture?.kind !== "turn" || (attempt && isUnderway(attempt))) return;
    const isKnown = this.#waiting.includes(capture) || workspace.history.latestCheck(capture, command);
    if (isKnown || baselineOf(workspace.history, capture)?.tree === capture.tree) return;
    this.#waiting = [...this.#waiting, capture].slice(-MAX_WAITING);
    this.#standing?.stop.abort();
    if (this.#isWorking) return;
    this.#isWorking = true;
    workspace.inBackground("The standing check", () => this.#workThroughWaiting());
  }

  async #workThroughWaiting(): Promise<void> {
    const { workspace } = this;
    const { history, activity, turns } = workspace;
    const interrupted = new Set<CaptureRecord>();
    for (let capture = this.#waiting.at(-1); capture; capture = this.#waiting.at(-1)) {
      const client = this.#owner();
      const stop = new AbortController();
      if (client?.check && !activity.stopping.aborted && !history.latestCheck(capture, client.check)) {
        const signal = AbortSignal.any([stop.signal, activity.stopping, client.closed]);
        const home = history.thread(capture.thread);
        const isFree = home?.tip === capture.id && !turns.onThread(home.id) && !interrupted.has(capture);
        const request = { command: client.check, thread: isFree ? home : undefined, isStanding: true };
        const ended = this.check({ workspace, client, signal }, capture, request).catch((error: unknown) => {
          if (!signal.aborted) console.error("The standing check failed:", error);
        });
        this.#standing = { capture, stop, ended };
        await ended;
        this.#standing = undefined;
      }
      if (stop.signal.aborted) interrupted.add(capture);
      else this.#waiting = this.#waiting.filter((each) => each !== capture);
    }
    this.#isWorking = false;
    workspace.clients.announce("changed", {});
  }

  #owner(): Client | undefined {
    return this.workspace.clients
      .all()
      .findLast(({ check, closed }) => check !== undefined && !closed.aborted);
  }
}

function lentRemark(paths: string[]): string {
  return `It ran with the folder's ${inSentence(paths)} of today. If it tests build output, let the command build first.`;
}

function withheldRemark({ withheld }: Lent): string {
  if (withheld.length === 0) return "";
  const named = withheld.slice(0, WITHHELD_NAMED).map(({ path, why }) => `${path} (${why})`);
  if (withheld.length > named.length) named.push(`${withheld.length - named.length} more`);
  return `[The sandbox did not get ${named.join(", ")}. If the check needs one, name it in the setting forkpoint.lend or in FORKPOINT_LEND.]`;
}

export function verdictOf(history: History, capture: CaptureRecord | undefined): Verdict | undefined {
  const check = capture && history.latestCheck(capture);
  return check && { command: check.command, exitCode: check.exitCode };
}

/** The latest check of a capture's files, with its output. */
export async function latestCheck(
  { history, objects }: Workspace,
  capture: CaptureRecord,
  command?: string,
): Promise<CheckResult | undefined> {
  const record = history.latestCheck(capture, command);
  if (!record) return undefined;
  const { type: _, output, ...result } = record;
  return { ...result, output: (await objects.readBlob(output)).toString() };
}
