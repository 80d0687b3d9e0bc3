/** The threads that are not this folder's own. They are read where they lie, and copied only to be gone to or forked. */
import { LRUCache } from "lru-cache";
import { History } from "../../history/history.ts";
import type { ThreadInfo } from "../../protocol/views.ts";
import { BorrowedObjects } from "../../store/borrowed-objects.ts";
import type { Workspace } from "../workspace.ts";
import { FetchedStores } from "./fetched.ts";
import { endingOf, type OpenThread, openLine } from "./line.ts";
import type { ForeignThread } from "./source.ts";
import { foldLog, Worktrees } from "./worktrees.ts";

const OPEN_THREADS = 300;
const SHORTEST_PREFIX = 6;

export function openElsewhere(local: Workspace): Elsewhere {
  return new Elsewhere(local);
}

export class Elsewhere {
  readonly fetched: FetchedStores;
  readonly #worktrees: Worktrees;
  readonly #open = new LRUCache<string, OpenThread & { version: string }>({ max: OPEN_THREADS });
  #joined: { lists: ForeignThread[][]; all: ForeignThread[]; names: Map<string, number> } = {
    lists: [],
    all: [],
    names: new Map(),
  };

  constructor(private readonly local: Workspace) {
    this.fetched = new FetchedStores(local.store);
    this.#worktrees = new Worktrees(local);
  }

  /** The same array until one of them changes. */
  async all(): Promise<ForeignThread[]> {
    const lists = [...(await this.#worktrees.lists()), ...(await this.fetched.lists())];
    const earlier = this.#joined.lists;
    if (lists.length === earlier.length && lists.every((list, at) => list === earlier[at]))
      return this.#joined.all;
    // One thread can be on two remotes.
    const byId = new Map<string, ForeignThread>();
    for (const list of lists) for (const thread of list) byId.set(thread.info.id, thread);
    const names = new Map<string, number>();
    for (const { info } of byId.values()) {
      const name = plainName(info);
      names.set(name, (names.get(name) ?? 0) + 1);
    }
    this.#joined = { lists, all: [...byId.values()], names };
    return this.#joined.all;
  }

  /** `OWNER/NAME`, with the start of its id where that is not enough. A copy here keeps the name that it was given. */
  nameOf({ info }: ForeignThread): string {
    const { history } = this.local;
    const plain = plainName(info);
    const isTaken = (this.#joined.names.get(plain) ?? 0) > 1 || history.threadNamed(plain) !== undefined;
    return (
      history.thread(info.id)?.name ?? (isTaken ? `${plain}-${info.id.slice(0, SHORTEST_PREFIX)}` : plain)
    );
  }

  describe(thread: ForeignThread): ThreadInfo {
    return {
      ...thread.info,
      name: this.nameOf(thread),
      current: this.local.history.current.id === thread.info.id,
    };
  }

  /** The thread that has this name or id, or an event with this id. A prefix finds a tip, or an event of one that was read. */
  async find(name: string): Promise<ForeignThread | undefined> {
    const all = await this.all();
    const begins = (id: string | null): boolean =>
      name.length >= SHORTEST_PREFIX && id?.startsWith(name) === true;
    const hasEvent = ({ info }: ForeignThread): boolean =>
      this.#open.peek(info.id)?.records.some((record) => "id" in record && begins(record.id)) ?? false;
    return (
      all.find((thread) => name.startsWith(thread.info.owner) && this.nameOf(thread) === name) ??
      all.find(
        ({ info }) =>
          endingOf(info.id) === endingOf(name) || begins(info.id) || begins(info.tip) || begins(info.base),
      ) ??
      all.find(hasEvent)
    );
  }

  async open(thread: ForeignThread): Promise<OpenThread> {
    const name = this.nameOf(thread);
    const version = `${thread.version} ${name}`;
    const known = this.#open.get(thread.info.id);
    if (known?.version === version) return known;
    const opened = {
      ...openLine(this.local, thread.objects, await thread.read(), thread.info, name),
      version,
    };
    this.#open.set(thread.info.id, opened);
    return opened;
  }

  /** For looking through many: one that cannot be read, as while its store purges, is passed over. */
  tryOpen(thread: ForeignThread): Promise<OpenThread | undefined> {
    return this.open(thread).catch((error: unknown) => {
      console.error(`${plainName(thread.info)} cannot be read:`, error);
      return undefined;
    });
  }

  /** This folder's history with some threads from elsewhere beside it, for reading them together. */
  async together(threads: ForeignThread[]): Promise<Workspace> {
    const { local } = this;
    const history = new History();
    await foldLog(history, local.store.directory, 0);
    for (const thread of threads)
      for (const record of (await this.open(thread)).records) history.apply(record);
    return local.over(
      history,
      new BorrowedObjects(
        local.objects.repository,
        threads.map(({ objects }) => objects),
      ),
    );
  }
}

function plainName({ owner, name }: ForeignThread["info"]): string {
  return `${owner}/${name}`;
}
