/** The threads of the same repository's other worktrees, read where they lie. Their hosts go on writing meanwhile. */
import { readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pace } from "../../base/pace.ts";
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

export class Worktrees {
  readonly #read = new Map<string, { stamp: string; threads: ForeignThread[] }>();

  constructor(private readonly local: Workspace) {}

  /** A list for each store. One stays the same array until its store changes. */
  async lists(): Promise<ForeignThread[][]> {
    const stores = this.#stores();
    for (const store of this.#read.keys()) if (!stores.includes(store)) this.#read.delete(store);
    for (const store of stores) {
      const stats = statSync(join(store, "log"), { throwIfNoEntry: false });
      const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
      if (!stats || this.#read.get(store)?.stamp === stamp) continue;
      const threads = await this.#threadsIn(store).catch((error: unknown) => {
        console.error(`The store ${store} cannot be read:`, error);
        return [];
      });
      this.#read.set(store, { stamp, threads });
    }
    return Array.from(this.#read.values(), ({ threads }) => threads);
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

  async #threadsIn(store: string): Promise<ForeignThread[]> {
    refuseNewerFormat(store);
    const history = new History();
    for (const { records } of parseLog(readFileSync(join(store, "log"))).entries) {
      await pace();
      for (const record of records) repairAndApply(history, record);
    }
    const objects = new BorrowedObjects(join(store, "objects.git"));
    const workspace = this.local.over(history, objects);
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
        tip,
        thread.name,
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
