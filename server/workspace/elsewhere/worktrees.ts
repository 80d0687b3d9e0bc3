/** The threads of the same repository's other worktrees, read where they lie. Their hosts go on writing meanwhile. */
import { createReadStream, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { pace } from "../../base/pace.ts";
import { Queue } from "../../base/queue.ts";
import { History } from "../../history/history.ts";
import { repairAndApply } from "../../history/repair.ts";
import type { Layout } from "../../repository/layout.ts";
import { readText } from "../../repository/metadata.ts";
import { ownerName } from "../../sharing/format.ts";
import { BorrowedObjects } from "../../store/borrowed-objects.ts";
import { ifPresent, PRIVATE_FILE } from "../../store/durable.ts";
import { storeDirectory } from "../../store/location.ts";
import { parseLog } from "../../store/log-format.ts";
import { readMetadata, refuseNewerFormat } from "../../store/metadata.ts";
import { describeThread } from "../describe.ts";
import type { Workspace } from "../workspace.ts";
import { eventIdIn, foreignId, lineOf } from "./line.ts";
import type { ForeignThread } from "./source.ts";

/** In a linked worktree's store: which repository it belongs to, for when git has forgotten the worktree. */
const MARK = "worktree";

export function markWorktree(store: string, layout: Layout | undefined): void {
  if (!layout || layout.gitDirectory === layout.commonDirectory) return;
  try {
    if (readText(join(store, MARK)) !== markOf(layout))
      writeFileSync(join(store, MARK), markOf(layout), { mode: PRIVATE_FILE });
  } catch (error) {
    console.error("Marking the store as a worktree's failed:", error);
  }
}

function markOf({ commonDirectory, prefix }: Layout): string {
  return JSON.stringify([realpathSync.native(commonDirectory), prefix]);
}

/** Folds a store's log from an offset on, and gives the offset at which to go on. */
export async function foldLog(history: History, store: string, from: number): Promise<number> {
  const { entries, end } = parseLog(await buffer(createReadStream(join(store, "log"), { start: from })));
  for (const { records } of entries) {
    await pace();
    for (const record of records) repairAndApply(history, record);
  }
  return from + end;
}

/** As much as was read of another store. */
interface Reading {
  /** A log that is rewritten is another file. */
  file: string;
  offset: number;
  size: number;
  workspace: Workspace;
  threads: ForeignThread[];
}

export class Worktrees {
  readonly #read = new Map<string, Reading>();
  readonly #queue = new Queue();

  constructor(private readonly local: Workspace) {}

  /** A list for each store. One stays the same array until its store changes. */
  lists(): Promise<ForeignThread[][]> {
    return this.#queue.run(async () => {
      const stores = this.#stores();
      for (const store of this.#read.keys()) if (!stores.includes(store)) this.#read.delete(store);
      for (const store of stores) {
        await this.#catchUp(store).catch((error: unknown) => {
          console.error(`The store ${store} cannot be read:`, error);
          this.#read.delete(store);
        });
      }
      return Array.from(this.#read.values(), ({ threads }) => threads);
    });
  }

  async #catchUp(store: string): Promise<void> {
    const stats = statSync(join(store, "log"), { throwIfNoEntry: false });
    if (!stats) return void this.#read.delete(store);
    const file = `${stats.ino} ${stats.birthtimeMs}`;
    let reading = this.#read.get(store);
    if (reading?.file === file && reading.size === stats.size) return;
    refuseNewerFormat(store);
    if (reading?.file !== file || stats.size < reading.offset) {
      const workspace = this.local.over(new History(), new BorrowedObjects(join(store, "objects.git")));
      this.#read.set(store, (reading = { file, offset: 0, size: 0, workspace, threads: [] }));
    }
    reading.offset = await foldLog(reading.workspace.history, store, reading.offset);
    reading.size = stats.size;
    const threads = this.#threadsIn(store, reading);
    const versions = (list: ForeignThread[]): string => list.map(({ version }) => version).join();
    if (versions(threads) !== versions(reading.threads)) reading.threads = threads;
  }

  /** Those of the same place in each worktree, since paths are taken from the folder. */
  #stores(): string[] {
    const { repository, home, store } = this.local;
    const layout = repository.layout();
    if (!layout) return [];
    const { commonDirectory: common, prefix } = layout;
    const names = (folder: string): string[] =>
      (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
    const linked = names(join(common, "worktrees")).flatMap((entry) => {
      const pointer = readText(join(entry, "gitdir"))?.trim();
      return pointer ? resolve(entry, pointer) : [];
    });
    const entries = basename(common) === ".git" ? [common, ...linked] : linked;
    const present = entries.flatMap(
      (entry) => ifPresent(() => realpathSync.native(join(dirname(entry), prefix))) ?? [],
    );
    const mark = markOf(layout);
    const marked = names(join(home, "stores")).filter((other) => readText(join(other, MARK)) === mark);
    return [...new Set([...present.map((folder) => storeDirectory(home, folder)), ...marked])].filter(
      (other) => other !== store.directory,
    );
  }

  #threadsIn(store: string, { workspace, file }: Reading): ForeignThread[] {
    const { history, objects } = workspace;
    const upToTop = (this.local.repository.layout()?.prefix ?? "").replace(/[^/]+/g, "..");
    const owner = ownerName(basename(join(readMetadata(store).folder ?? store, upToTop)));
    const notes = history.captures.flatMap((capture) => capture.notes?.map(({ revision }) => revision) ?? []);
    const hasWork = new Set(
      history.captures
        .filter(({ kind, author }) => kind !== "start" && author.type !== "git")
        .map(({ thread }) => thread),
    );
    return history.threads().flatMap((thread): ForeignThread | [] => {
      if (thread.owner || !thread.tip || !hasWork.has(thread.id)) return [];
      const id = foreignId(basename(store), thread.id);
      const [tip, base] = [
        eventIdIn(id, thread.tip),
        eventIdIn(id, thread.base ?? history.captures[0]?.id ?? ""),
      ];
      const info = {
        ...describeThread(workspace, thread),
        id,
        owner,
        tip,
        base,
        current: false,
        parent: null,
        alternativeOf: undefined,
        settings: {},
      };
      const version = [
        file,
        tip,
        thread.name,
        info.title,
        thread.status,
        thread.reason,
        history.purges.length,
        history.checks.length,
        history.headMoves.length,
      ].join(" ");
      return { info, version, notes, objects, read: () => lineOf(workspace, thread) };
    });
  }
}
