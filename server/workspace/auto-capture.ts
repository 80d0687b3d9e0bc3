/** Automatic captures: a safety net under saved edits. They are on no thread, and give way to all other work. */
import { statfsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Low } from "lowdb";
import { pacer } from "../base/pace.ts";
import { differences, readableDespiteLosses } from "../files/differences.ts";
import type { Scan } from "../files/directory.ts";
import { despiteLosses, entryAt, fileChanges } from "../files/trees.ts";
import { baselineOf } from "../history/lineage.ts";
import { toErrorValue } from "../protocol/errors.ts";
import type { AutoCapture } from "../protocol/operations/captures.ts";
import { isCoveredBy } from "../protocol/paths.ts";
import { count } from "../protocol/phrases.ts";
import type { Author, CaptureRecord } from "../protocol/records.ts";
import type { Snapshot } from "../protocol/snapshot.ts";
import type { Warning } from "../protocol/views.ts";
import { unlessLost } from "../store/lost.ts";
import { Allowance } from "./allowance.ts";
import { gitOfFolder, knownHead } from "./git/heads.ts";
import type { LockedFolder } from "./locked-folder.ts";
import { pendingChanges } from "./pending-changes.ts";
import { countAhead, newCapture, person } from "./records.ts";
import type { Workspace } from "./workspace.ts";

/** How long the folder has to be quiet. The other waits are multiples of it. */
const QUIET_SECONDS = 3;
const WAITS = {
  /** From a change to its capture, if the folder is never quiet. */
  longest: 3,
  /** Between scans, where there is no watcher. */
  slowScan: 5,
  /** After a failure, or while files are deferred. */
  retry: 20,
};
/** A scan is followed by a rest of so many times its length: without a watcher, and in any case. */
const REST_FACTORS = { slowScan: 50, always: 4 };
/** How long a status waits for its scan. While an agent writes, the count would be out of date at once. */
const STATUS_PATIENCE_MS = { usual: 1000, duringWrites: 100 };
const LISTED_PATHS = 20;
const DEFAULT_LIMIT = 50;

export class AutoCapturer {
  /** Why edits are not all being captured. */
  warning: Warning | undefined;
  readonly #allowance = new Allowance((path) => this.#isOld(path));
  #quietMs = 0;
  #settings: Low<{ autoCapture: boolean }> | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** When the first and the last change were heard of that no scan has seen. */
  #changes: { first: number; last: number } | undefined;
  #restUntil = 0;

  constructor(private readonly workspace: Workspace) {}

  /** The first scan finds what changed while no host ran, and starts the watcher. */
  async start(env: NodeJS.ProcessEnv): Promise<void> {
    const seconds = Number(env.FORKPOINT_AUTO_CAPTURE_SECONDS || QUIET_SECONDS);
    this.#quietMs = (seconds >= 0 ? seconds : QUIET_SECONDS) * 1000;
    this.#settings = await this.workspace.store.state<{ autoCapture: boolean }>("settings", {
      autoCapture: true,
    });
    this.workspace.files.onChange(() => this.noteChange());
    this.noteChange();
  }

  async setEnabled(autoCapture: boolean): Promise<void> {
    if (this.#settings?.data.autoCapture === autoCapture) return;
    this.warning = undefined;
    await this.#settings?.update((data) => (data.autoCapture = autoCapture));
    this.noteChange();
  }

  /** It is called for every event of the watcher, so it sets a timer only for the first. */
  noteChange(): void {
    const now = performance.now();
    if (this.#changes) this.#changes.last = now;
    else if (this.#isOn) {
      this.#changes = { first: now, last: now };
      this.#after(this.#quietMs);
    }
  }

  /** Captures at once, and says how many files have pending edits. Null unless that is known soon. */
  async captureNow(): Promise<number | null> {
    if (!this.#isOn || this.workspace.isLocked || !this.workspace.history.present) return null;
    const isWriting = this.workspace.turns.inFolder().some((turn) => turn.isWriting);
    const patience = STATUS_PATIENCE_MS[isWriting ? "duringWrites" : "usual"];
    return Promise.race([this.#run(), sleep(patience, null, { ref: false })]);
  }

  close(): void {
    this.#quietMs = 0;
    clearTimeout(this.#timer);
  }

  get #isOn(): boolean {
    return this.#quietMs > 0 && this.#settings?.data.autoCapture === true;
  }

  #after(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const { first = 0, last = 0 } = this.#changes ?? {};
      const quietAt = Math.min(last + this.#quietMs, first + WAITS.longest * this.#quietMs);
      const left = Math.max(quietAt, this.#restUntil) - performance.now();
      if (left > 0) this.#after(left);
      else void this.#run();
    }, delayMs).unref();
  }

  #run(): Promise<number | null> {
    clearTimeout(this.#timer);
    return this.workspace.lockInBackground(async (folder, wanted) => {
      this.#changes = undefined;
      if (!this.#isOn) return null;
      const started = performance.now();
      try {
        const scan = await this.#capture(folder, wanted);
        this.warning = deferralWarning(scan);
        this.#rest(performance.now() - started);
        return (await pendingChanges(this.workspace, scan)).length;
      } catch (error) {
        if (error !== wanted.reason) this.#fail(error);
        this.noteChange();
        return null;
      }
    });
  }

  async #capture(folder: LockedFolder, interrupt: AbortSignal): Promise<Scan> {
    const { workspace } = this;
    const { bavail, bsize } = statfsSync(workspace.store.directory);
    this.#allowance.refill(performance.now(), bavail * bsize);
    const scan = await folder.scanInBackground({ interrupt, allowance: this.#allowance });
    await recordAutoCapture(folder, scan, person);
    // A window that hears this asks for the status, which follows git.
    if (hasGitMoved(workspace)) workspace.clients.announce("changed", {});
    return scan;
  }

  /** With a watcher and nothing deferred, no timer runs until the next change. */
  #rest(tookMs: number): void {
    const retryMs = WAITS.retry * this.#quietMs;
    this.#restUntil = performance.now() + Math.min(tookMs * REST_FACTORS.always, retryMs);
    if (this.#changes || !this.#isOn) return;
    if (this.workspace.files.watching().mode === "scan")
      this.#after(Math.max(WAITS.slowScan * this.#quietMs, tookMs * REST_FACTORS.slowScan));
    else if (this.warning) this.#after(retryMs);
  }

  #fail(error: unknown): void {
    const { message, hint } = toErrorValue(error);
    if (!this.warning) console.error("An automatic capture failed:", error);
    this.warning = { code: "auto_capture_failed", message: `Automatic captures fail: ${message}`, hint };
    this.#restUntil = performance.now() + WAITS.retry * this.#quietMs;
  }

  #isOld(path: string): boolean {
    const { history, objects } = this.workspace;
    return (
      history.present !== undefined &&
      entryAt(despiteLosses(objects), history.present.tree, path) !== undefined
    );
  }
}

/** Logs the files as an automatic capture, unless they are those of the capture before. */
export async function recordAutoCapture(
  folder: LockedFolder,
  files: Snapshot,
  author: Author,
): Promise<void> {
  const { workspace } = folder;
  const { history, objects, repository } = workspace;
  const previous = latestAutoCapture(workspace);
  const { changes } = await differences(readableDespiteLosses(objects), previous ?? history.present, files);
  if (changes.length === 0) return;
  await countAhead(workspace, history.present, files);
  await folder.record(() => [
    newCapture(workspace, { thread: null, parent: history.present?.id ?? null }, files, {
      kind: "auto",
      author,
      // Following git could switch threads, so it is left to the next operation.
      git: hasGitMoved(workspace) ? repository.head() : gitOfFolder(workspace),
      previous: previous?.id,
      paths: changes.length <= LISTED_PATHS ? changes.map(({ path }) => path) : undefined,
    }),
  ]);
}

/** Undefined if the folder has moved or been captured since. */
export function latestAutoCapture({ history }: Workspace): CaptureRecord | undefined {
  const [latest, position] = [history.autoCaptures.at(-1), history.journal.position];
  return latest && position && history.precedes(position, latest) ? latest : undefined;
}

function hasGitMoved(workspace: Workspace): boolean {
  const [known, head] = [knownHead(workspace), workspace.repository.head()];
  return known?.commit !== head?.commit || known?.branch !== head?.branch;
}

function deferralWarning({ skipped }: Scan): Warning | undefined {
  const [first, ...others] = skipped.filter(({ reason }) => reason === "deferred");
  if (!first) return undefined;
  const more = others.length > 0 ? ` and ${count(others.length, "other file")}` : "";
  return {
    code: "auto_capture_behind",
    message: `Automatic captures are behind on ${first.path}${more}.`,
    hint: "Capture now to keep them, or name logs and build output in .forkpointignore.",
  };
}

/** The latest automatic captures that changed anything, or anything at or under `path`. Latest first. */
export async function findAutoCaptures(
  { history, objects }: Workspace,
  { path, limit = DEFAULT_LIMIT }: { path?: string; limit?: number },
  signal: AbortSignal,
): Promise<AutoCapture[]> {
  const named = new Set(path === undefined ? [] : [path]);
  const isWanted = (other: string): boolean => path === undefined || isCoveredBy(named, other);
  const pace = pacer(signal);
  const found: AutoCapture[] = [];
  for (const capture of history.autoCaptures.toReversed()) {
    if (found.length === limit) break;
    if (capture.paths?.some(isWanted) === false) continue;
    await pace();
    const before = baselineOf(history, capture);
    const { changes = [] } = (await unlessLost(() => differences(objects, before, capture))) ?? {};
    const files = fileChanges(changes.filter((change) => isWanted(change.path)));
    if (files.length > 0)
      found.push({ id: capture.id, time: capture.time, before: before?.id ?? null, files });
  }
  return found;
}
