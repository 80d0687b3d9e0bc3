/** What `Workspace.lock` hands out: the only way to scan, capture or rewrite the folder, or to move its position. */

import { closeSync, existsSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Directory, Plan, Scan } from "../files/directory.ts";
import { MANY_FILES } from "../files/hash-files.ts";
import type { Background, ScanOptions } from "../files/scanner.ts";
import { diffTrees, editTree, fileChanges } from "../files/trees.ts";
import type { Author, CaptureRecord, IntentRecord, LogRecord } from "../protocol/records.ts";
import type { SkipReason, Snapshot } from "../protocol/snapshot.ts";
import type { Arrival } from "../protocol/views.ts";
import { PRIVATE_FILE } from "../store/durable.ts";
import { isLoss } from "../store/lost.ts";
import { hasEdits, hasNewKnowledge } from "./pending-changes.ts";
import { captureHere, isVisiting } from "./position.ts";
import {
  lapsedProtection,
  mayAgentBeWriting,
  newProtection,
  pathsToProtect,
  protectionAfter,
} from "./protection.ts";
import { type CaptureDetails, countAhead, person } from "./records.ts";
import { authorOfChanges } from "./running-turns.ts";
import { saveUnsavedText } from "./unsaved-text.ts";
import type { Workspace } from "./workspace.ts";

/** The parts of a workspace that only the holder of its lock may use. */
export interface FolderAccess {
  directory: Directory;
  append<const Records extends LogRecord[]>(build: () => Records): Promise<Records>;
  forget(): Promise<void>;
  rewriteLog(): void;
}

export interface CaptureOptions {
  signal?: AbortSignal;
  /** Whether the scan is worth a capture. By default it is when files changed. */
  when?: (scan: Scan) => boolean | Promise<boolean>;
  /** Takes only the changes to these paths, and leaves the others pending. */
  only?: ReadonlySet<string>;
}

export interface FolderCapture {
  /** The capture that the folder is at now. */
  capture: CaptureRecord;
  /** False when nothing was new. */
  created: boolean;
  scan: Scan;
}

/** The folder with all of its work captured. A rewrite starts from one, so it can overwrite nothing else. */
export interface SavedWork {
  capture: CaptureRecord;
  scan: Scan;
  /** The capture that was made of pending edits. */
  saved: string | null;
  /** Paths whose editor text could not be saved. */
  unsaved: string[];
}

export type Rewritten = Pick<Arrival, "changes" | "kept">;

const PROGRESS_INTERVAL_MS = 200;

export const always = (): boolean => true;

export class LockedFolder {
  /** Called when a scan has found the folder within its limits, and so many files to look at that it will take a while. */
  onManyFiles: (() => void) | undefined;
  #access: FolderAccess | undefined;

  private constructor(
    readonly workspace: Workspace,
    access: FolderAccess,
  ) {
    this.#access = access;
  }

  /** Gives `work` a handle that is of no use once it has settled. */
  static async lend<Value>(
    workspace: Workspace,
    access: FolderAccess,
    work: (folder: LockedFolder) => Value | Promise<Value>,
  ): Promise<Value> {
    const folder = new LockedFolder(workspace, access);
    try {
      return await work(folder);
    } finally {
      folder.#access = undefined;
    }
  }

  /** Like `Workspace.record`, for any record. */
  record<const Records extends LogRecord[]>(build: () => Records): Promise<Records> {
    return this.#held.append(build);
  }

  /** Reads the files into the store, and makes no capture. */
  async scan(signal?: AbortSignal): Promise<Scan> {
    const { clients } = this.workspace;
    const title = "Capturing files";
    const started = Date.now();
    let reported = started;
    try {
      return await this.#snapshot({
        signal,
        onProgress: ({ done, total }) => {
          if (total !== undefined && total >= MANY_FILES) this.onManyFiles?.();
          if (Date.now() - reported < PROGRESS_INTERVAL_MS) return;
          reported = Date.now();
          clients.announce("progress", { title, done, total });
        },
      });
    } finally {
      if (reported !== started) clients.announce("progress", { title, done: 0, finished: true });
    }
  }

  /** A scan that shows no progress, and may leave files for later. */
  scanInBackground(background: Background): Promise<Scan> {
    return this.#snapshot({ background });
  }

  /** Why a capture made now would leave a path out. */
  async leftOut(path: string): Promise<SkipReason | undefined> {
    const { directory } = this.#held;
    directory.protect(await pathsToProtect(this.workspace, directory));
    return directory.leftOut(path);
  }

  /** Has the next scan read a path again, whatever the watcher says. */
  invalidate(path: string): void {
    this.#held.directory.invalidate(path);
  }

  /** Drops all that is remembered of files and of the store. The next scan reads and stores everything again. */
  forget(): Promise<void> {
    return this.#held.forget();
  }

  /** Writes the log again without the purged texts, and folds it anew. Nothing may hold a thread or a record. */
  rewriteLog(): void {
    this.#held.rewriteLog();
  }

  /** Captures the files where the folder is, after recording what git did to them. */
  async capture(
    details: CaptureDetails,
    { signal, when, only }: CaptureOptions = {},
  ): Promise<FolderCapture> {
    const { workspace } = this;
    let scan = await workspace.gitFollower.scan(this, signal);
    const lapsed = lapsedProtection(workspace, scan);
    const { history } = workspace;
    const { present } = history;
    if (only && present) {
      const others = (await diffTrees(workspace.objects, present.tree, scan.tree)).filter(
        ({ path }) => !only.has(path),
      );
      scan = {
        ...scan,
        tree: await editTree(
          workspace.objects,
          scan.tree,
          new Map(others.map(({ path, before }) => [path, before ?? null])),
        ),
      };
    }
    if (present && !(await (when ? when(scan) : hasEdits(workspace, scan)))) {
      if (lapsed.length > 0) await this.record(() => lapsed);
      return { capture: present, created: false, scan };
    }
    await countAhead(workspace, isVisiting(workspace) ? present : history.event(history.current.head), scan);
    const [capture] = await this.record(() => [...captureHere(workspace, scan, details), ...lapsed]);
    return { capture, created: true, scan };
  }

  /** Captures pending edits as their author's: a step of an agent's turn, or the person's edits. */
  capturePending(options: CaptureOptions & { author?: Author } = {}): Promise<FolderCapture> {
    const { history, turns } = this.workspace;
    const { author = authorOfChanges(turns.inFolder(), history.current) } = options;
    const kind = author.type === "agent" ? "step" : history.present ? "edits" : "start";
    return this.capture({ kind, author }, options);
  }

  /** Makes a capture that names the latest knowledge, if none does, since a fork is pinned to what its capture names. */
  async captureKnowledge(): Promise<FolderCapture | undefined> {
    if (!hasNewKnowledge(this.workspace)) return undefined;
    return this.capture({ kind: "edits", author: person, label: "Knowledge changed" }, { when: always });
  }

  /** Has every window save its text, and captures pending edits. */
  async saveAndCapture(signal?: AbortSignal): Promise<SavedWork> {
    const before = this.workspace.history.present;
    const unsaved = await saveUnsavedText(this, signal);
    const { capture, scan } = await this.capturePending({ signal });
    return { capture, scan, saved: capture === before ? null : capture.id, unsaved };
  }

  /** What a rewrite would change. It writes nothing. */
  plan(from: Snapshot, to: Snapshot, leave: readonly string[] = []): Promise<Plan> {
    return this.#held.directory.plan(from, to, leave);
  }

  /**
   * Makes the folder hold `to`, and then logs the effects. The intent is logged first, so a rewrite that is
   * cut short is finished at the next start.
   */
  async rewrite({ scan, unsaved }: SavedWork, to: Snapshot, effects: LogRecord[]): Promise<Rewritten> {
    const plan = await this.plan(scan, to, unsaved);
    if (plan.changes.length === 0 && plan.remodedFolders.length === 0) {
      await this.record(() => effects);
      return { changes: [], kept: plan.kept };
    }
    await this.#held.directory.prepare(plan);
    closeSync(openSync(this.#marker, "w", PRIVATE_FILE));
    const intent: IntentRecord = {
      type: "intent",
      from: bareSnapshot(scan),
      to: bareSnapshot(to),
      leave: unsaved,
      effects,
    };
    return this.#carryOut(intent, async () => {
      await this.record(() => [intent]);
      return plan;
    });
  }

  /** Finishes the rewrite that the last host died in, or rolls back one that had failed. */
  async finishRewrite(): Promise<void> {
    const { intent } = this.workspace.history.journal;
    await this.#held.directory.settle();
    if (intent && existsSync(this.#marker))
      await this.#carryOut(intent, () => this.plan(intent.from, intent.to, intent.leave));
    else await this.rollBackRewrite();
  }

  /** Rolls back a rewrite that failed, so that a folder that is half way is never taken for someone's edits. */
  async rollBackRewrite(): Promise<void> {
    const { intent } = this.workspace.history.journal;
    if (!intent) return;
    try {
      await this.#held.directory.rollBack(await this.plan(intent.to, intent.from, intent.leave));
    } catch (error) {
      // Space can be freed, but damage would stand in the way of every capture from now on.
      if (!isLoss(error)) throw error;
    }
    await this.record(() => [{ type: "settled" }]);
  }

  async #snapshot(options: ScanOptions): Promise<Scan> {
    const { workspace } = this;
    const { directory } = this.#held;
    await this.rollBackRewrite();
    const scan = await directory.snapshot({
      ...options,
      protectedPaths: await pathsToProtect(workspace, directory, options.background !== undefined),
    });
    const protection =
      options.background && !mayAgentBeWriting(workspace) ? [] : newProtection(workspace, scan);
    if (protection.length > 0) await this.record(() => protection);
    return scan;
  }

  async #carryOut(intent: IntentRecord, begin: () => Promise<Plan>): Promise<Rewritten> {
    const { directory } = this.#held;
    let rewritten: Rewritten;
    try {
      const plan = await begin();
      const { kept } = await directory.applyReversibly(plan);
      const protection = await protectionAfter(this.workspace, directory, intent.from, plan.changes);
      await this.record(() => [{ type: "settled" }, ...intent.effects, ...protection]);
      const untouched = new Set(kept.map(({ path }) => path));
      rewritten = { changes: fileChanges(plan.changes.filter(({ path }) => !untouched.has(path))), kept };
    } catch (error) {
      rmSync(this.#marker, { force: true });
      await this.rollBackRewrite().catch((cause: unknown) => console.error("Rolling back failed:", cause));
      throw error;
    }
    try {
      rmSync(this.#marker, { force: true });
      await directory.settle();
    } catch (error) {
      console.error("Tidying after a rewrite failed:", error);
    }
    return rewritten;
  }

  /** An open intent is finished only while this file is there. Removing it takes no room, as a record would. */
  get #marker(): string {
    return join(this.workspace.store.directory, "rewriting");
  }

  get #held(): FolderAccess {
    if (!this.#access) throw new Error("The folder was used after its lock was released.");
    return this.#access;
  }
}

/** A scan or a capture is a snapshot and more, and only the snapshot belongs in an intent. */
function bareSnapshot({ tree, manifest }: Snapshot): Snapshot {
  return { tree, manifest };
}
