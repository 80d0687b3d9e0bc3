import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Directory, type DirectoryOptions, openDirectory } from "../../files/directory.ts";
import type { IgnoreSource, RepositoryRules } from "../../files/ignore-scope.ts";
import { putManifest, readManifest } from "../../files/manifest.ts";
import { diffTrees, listFiles, type TreeReader } from "../../files/trees.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { type ObjectId, type SkippedPath, type Snapshot, skipReasons } from "../../protocol/snapshot.ts";
import { moveLeftovers } from "./leftovers.ts";
import { removeTree } from "../../store/remove-tree.ts";

export type SlotOptions = Pick<DirectoryOptions, "objects" | "maxFileBytes" | "rules" | "purgedText"> & {
  /** The folder, which has most files of any capture. */
  source: string;
};

/** What a slot says of itself on disk, for the next host. One that says nothing is of no use. */
interface SlotState {
  /** What it was last restored to, or emptied down to. */
  holds: Snapshot;
  /** The thread whose left-out files are in it. Without one it is idle, and holds nothing else. */
  tenant?: string;
  time: number;
}

const COARSEST_STAMP_MS = 2_000;

/** One directory of the pool. */
export class Slot {
  readonly root: string;
  readonly directory: Directory;
  state: SlotState | undefined;
  readonly #rules: TrackedRules;
  /** Folders that are older than this hold nothing of the tenant's. */
  #since = 0;

  constructor(
    private readonly path: string,
    private readonly options: SlotOptions,
  ) {
    this.root = join(path, "files");
    this.#rules = new TrackedRules(options.rules, options.objects);
    const own = { root: this.root, cacheFile: join(path, "stat-cache"), rules: this.#rules };
    // Watchman would go on watching it long after it is gone.
    const watch = process.platform === "linux" ? "auto" : "scan";
    this.directory = openDirectory({ ...options, ...own, excluded: [], durability: "unsynced", watch });
    this.state = readState(join(path, "state.json"));
    if (this.state) this.#rules.track(this.state.holds.tree);
  }

  /** Writes the paths that differ, and then makes sure that the directory holds just what `target` does. */
  async restore(target: Snapshot): Promise<void> {
    const { objects } = this.options;
    const held = this.state?.holds;
    mkdirSync(this.root, { recursive: true });
    this.#setState(undefined);
    const to = await this.#withoutSkips(target);
    const from = held ?? (await this.#seed(to));
    const [kept] = (await this.directory.apply(await this.directory.plan(from, to, []))).kept;
    if (kept) throw new Error(`${kept.path}: ${skipReasons[kept.reason]}.`);
    this.#rules.track(to.tree);
    const scan = await this.directory.snapshot({ protectedPaths: new Set() });
    const skipped = new Set(scan.skipped.map(({ path }) => path));
    const wrong = (await diffTrees(objects, to.tree, scan.tree)).find(
      ({ path }) => !isCoveredBy(skipped, path),
    );
    if (wrong)
      throw new Error(
        `${wrong.path} is not as it was captured; this file system may not tell its name from another.`,
      );
    this.#setState({ holds: to });
  }

  async #seed(target: Snapshot): Promise<Snapshot> {
    await this.directory.seed(target, this.options.source);
    this.#rules.track(target.tree);
    return this.#withoutSkips(await this.directory.snapshot());
  }

  occupy(tenant: string): void {
    if (this.state) this.#setState({ holds: this.state.holds, tenant });
    this.#since = Date.now() - COARSEST_STAMP_MS;
  }

  /** File tools change a folder whenever they write in it. A command can change a file and leave its folder be. */
  expectCommand(): void {
    this.#since = 0;
  }

  /** Moves what a capture would not hold to `kept`, and lists it. The slot is then idle, or else of no more use. */
  async vacate(kept: string): Promise<SkippedPath[]> {
    // Should the files be past capturing, such as on a full disk, all that is new is kept.
    const scan = await this.directory.snapshot().catch(() => undefined);
    const tree = (scan ?? this.state?.holds)?.tree;
    const isPristine =
      tree !== undefined &&
      (await moveLeftovers(this.options.objects, { root: this.root, tree, kept, since: this.#since }))
        .isPristine;
    // With an ignore file gone, every folder is listed again. The next fork is not to wait for that.
    if (isPristine) await this.directory.snapshot().catch(() => undefined);
    this.#setState(scan && isPristine ? { holds: await this.#withoutSkips(scan) } : undefined);
    return scan?.skipped ?? [];
  }

  async remove(): Promise<void> {
    await this.directory.close();
    // Half removed, it must not pass for a usable one.
    if (this.state) await removeTree(join(this.path, "state.json"));
    await removeTree(this.path);
  }

  /** A plan spares what either side left out, and here nothing is to be spared. */
  async #withoutSkips({ tree, manifest }: Snapshot): Promise<Snapshot> {
    const { objects } = this.options;
    return {
      tree,
      manifest: putManifest(objects, { ...(await readManifest(objects, manifest)), skipped: [] }),
    };
  }

  #setState(state: Omit<SlotState, "time"> | undefined): void {
    this.state = state && { ...state, time: Date.now() };
    writeFileSync(join(this.path, "state.json"), this.state ? JSON.stringify(this.state) : "");
  }
}

function readState(file: string): SlotState | undefined {
  try {
    const state: Partial<SlotState> = JSON.parse(readFileSync(file, "utf8"));
    return state.holds && state.time ? { ...state, holds: state.holds, time: state.time } : undefined;
  } catch {
    return undefined;
  }
}

const noExcludes: RepositoryRules["excludes"] = [];

/**
 * The workspace's ignore rules for a scratch directory, which has no git index. The tree that it was restored
 * from stands in for one: a file that was captured stays captured, whatever rule matches it.
 */
export class TrackedRules implements IgnoreSource {
  #tree: ObjectId | undefined;
  #current: { source: RepositoryRules | undefined; rules: RepositoryRules } | undefined;

  constructor(
    private readonly workspace: IgnoreSource,
    private readonly objects: TreeReader,
  ) {}

  track(tree: ObjectId): void {
    if (tree !== this.#tree) this.#current = undefined;
    this.#tree = tree;
  }

  async rulesFor(folder: string): Promise<RepositoryRules | undefined> {
    if (folder !== "") return undefined;
    const source = await this.workspace.rulesFor("");
    if (this.#current === undefined || this.#current.source !== source) {
      const tree = this.#tree;
      const tracked = async (): Promise<string[]> =>
        tree ? (await listFiles(this.objects, tree)).map(({ path }) => path) : [];
      const rules = {
        excludes: source?.excludes ?? noExcludes,
        ignoreCase: source?.ignoreCase ?? false,
        tracked,
      };
      this.#current = { source, rules };
    }
    return this.#current.rules;
  }
}
