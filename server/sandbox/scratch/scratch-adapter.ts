/** Scratch sandboxes: a thread's files in a pooled directory, away from the folder. */

import { randomUUID } from "node:crypto";
import { readManifest } from "../../files/manifest.ts";
import { entryAt } from "../../files/trees.ts";
import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { SkippedPath, Snapshot } from "../../protocol/snapshot.ts";
import type { SandboxAdapter, SandboxStart } from "../adapter.ts";
import type { Environment } from "../command.ts";
import type { Confinement, RepositoryLayout } from "../confinement/confinement.ts";
import { findConfinement } from "../confinement/find.ts";
import { Dependencies, findDependencies } from "./dependencies.ts";
import type { Loan } from "./ignored-files.ts";
import { readLent } from "./ignored-files.ts";
import { Layers } from "./layers.ts";
import { Pool } from "./pool.ts";
import { ScratchSandbox } from "./scratch-sandbox.ts";
import type { Slot, SlotOptions } from "./slot.ts";

/** All paths are real ones. */
export interface ScratchOptions {
  workspace: string;
  /** These two are on one file system. */
  poolDirectory: string;
  layersDirectory: string;
  /** Forkpoint's own directories, which no command may see. */
  hidden: readonly string[];
  hostEnv: Environment;
  files: SlotOptions;
  /** What captures of the workspace leave out now. */
  leftOut(): Promise<SkippedPath[]>;
  layout(): RepositoryLayout | undefined;
  secrets: Loan["secrets"];
}

/** Begins the names of tenants that are no threads, and keep nothing. */
const TEMPORARY = "temporary-";

/** The layer in which they leave their copies of the dependencies for each other. */
const SPARE = "spare";

export class ScratchAdapter implements SandboxAdapter {
  readonly pool: Pool;
  readonly layers: Layers;
  readonly #tenants = new Set<string>();
  /** Tidying that the next sandbox waits for, since it frees a directory and a thread's files. */
  #tidying: Promise<unknown> = Promise.resolve();
  /** Deleting, which nothing but the host's exit waits for. */
  #deleting: Promise<unknown> = Promise.resolve();
  #found: Promise<Confinement> | undefined;

  constructor(private readonly options: ScratchOptions) {
    this.pool = new Pool(options.poolDirectory, options.files);
    this.layers = new Layers(options.layersDirectory);
    for (const slot of this.pool.adopt()) this.#tidy(() => this.#reclaim(slot));
  }

  /** Without a thread, the sandbox starts with nothing of any fork's, and leaves nothing. */
  async open({
    thread = TEMPORARY + randomUUID(),
    snapshot,
    lend,
  }: Omit<SandboxStart, "thread"> & { thread?: string }): Promise<ScratchSandbox> {
    if (this.#tenants.has(thread)) {
      throw new Failure(
        "thread_busy",
        "A turn or a check is using this thread's sandbox.",
        "Wait for it, or stop it.",
      );
    }
    this.#tenants.add(thread);
    let slot: Slot | undefined;
    const onRelease = (dependencies?: Dependencies): void => {
      this.#tenants.delete(thread);
      if (dependencies && thread.startsWith(TEMPORARY))
        this.#tidy(() => dependencies.leaveCopies(this.layers.of(SPARE)));
      const used = slot;
      if (used) this.#tidy(() => this.#reclaim(used));
    };
    try {
      await this.#tidying;
      slot = await this.pool.take(snapshot);
      return await this.#furnish(slot, { thread, snapshot, lend }, onRelease);
    } catch (error) {
      onRelease();
      throw error;
    }
  }

  /** Proves that a capture can be restored, and leaves it in the pool. */
  async warm(snapshot: Snapshot): Promise<void> {
    await this.#tidying;
    this.#delete(this.pool.giveBack(await this.pool.take(snapshot)));
  }

  confinement(): Promise<Confinement> {
    return (this.#found ??= findConfinement(this.options.hostEnv, this.pool.newPath()));
  }

  /** Removes the layers of the threads that are not wanted any more. */
  sweep(isWanted: (thread: string) => boolean): Promise<void> {
    this.#tidy(async () => {
      for (const thread of await this.layers.threads()) {
        if ((thread.startsWith(TEMPORARY) || !isWanted(thread)) && !this.#tenants.has(thread))
          await this.layers.remove(thread);
      }
    });
    return this.settled();
  }

  /** Resolves once the sandboxes that were released so far have been put away. */
  async settled(): Promise<void> {
    await this.#tidying;
    await this.#deleting;
  }

  async close(): Promise<void> {
    await this.settled();
    await this.pool.close();
  }

  async #furnish(
    slot: Slot,
    { thread, snapshot, lend = [] }: SandboxStart,
    onRelease: (dependencies: Dependencies) => void,
  ): Promise<ScratchSandbox> {
    const { workspace, hidden, files } = this.options;
    const { objects } = files;
    const place = {
      workspace,
      root: slot.root,
      layer: this.layers.of(thread),
      overlay: this.layers.overlayDirectory(thread),
    };
    const isAbsent = ({ path }: { path: string }): boolean => !entryAt(objects, snapshot.tree, path);
    const leftOut = await this.options.leftOut();
    const dependencies = findDependencies(
      workspace,
      leftOut.map(({ path }) => path),
    );
    const lent = dependencies.filter(isAbsent);
    const installed = new Set(lent.map(({ path }) => path));
    const others = leftOut.filter((each) => !isCoveredBy(installed, each.path) && isAbsent(each));
    const inherited = (await readManifest(objects, snapshot.manifest)).skipped;
    // What is lent must not be captured, even at a fork point from before they were ignored.
    const protectedPaths = [
      ...lent,
      ...others,
      ...inherited.filter(({ reason }) => reason === "protected"),
    ].map(({ path }) => path);
    await slot.directory.snapshot({ protectedPaths: new Set(protectedPaths) });
    slot.occupy(thread);
    await this.layers.moveBack(thread, slot.root);
    const enclosure = {
      ...place,
      hidden,
      dependencies: new Dependencies(lent, place),
      layout: this.options.layout(),
    };
    if (thread.startsWith(TEMPORARY)) {
      this.#tidy(() => enclosure.dependencies.adoptCopies(this.layers.of(SPARE)));
      await this.#tidying;
    }
    return new ScratchSandbox({
      slot,
      objects,
      confinement: await this.confinement(),
      enclosure,
      inherited,
      loan: { paths: others, wanted: lend, secrets: this.options.secrets },
      onRelease: () => onRelease(enclosure.dependencies),
    });
  }

  /** Moves the tenant's left-out files to its layer, and gives the directory back. */
  async #reclaim(slot: Slot): Promise<void> {
    try {
      const tenant = slot.state?.tenant;
      if (!tenant) return;
      const leftOut = await slot.vacate(this.layers.keptDirectory(tenant));
      if (tenant.startsWith(TEMPORARY)) return this.#delete(this.layers.remove(tenant));
      const lent = new Set([".git", ...((await readLent(this.layers.of(tenant)))?.paths ?? [])]);
      await this.layers.list(
        tenant,
        leftOut.filter(({ path }) => !isCoveredBy(lent, path)),
      );
    } finally {
      this.#delete(this.pool.giveBack(slot));
    }
  }

  #tidy(work: () => Promise<void>): void {
    this.#tidying = this.#tidying.then(work).catch(report);
  }

  #delete(work: Promise<void>): void {
    this.#deleting = Promise.all([this.#deleting, work.catch(report)]);
  }
}

function report(error: unknown): void {
  console.error("Putting a sandbox away failed:", error);
}
