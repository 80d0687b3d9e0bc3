/** Scratch sandboxes: a thread's files in a pooled directory, away from the folder. */

import type { Scan } from "../../files/directory.ts";
import { putManifest, readManifest } from "../../files/manifest.ts";
import { entryAt } from "../../files/trees.ts";
import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { SkippedPath, SkipReason, Snapshot } from "../../protocol/snapshot.ts";
import type { ObjectStore } from "../../store/objects.ts";
import type { Sandbox, SandboxAdapter, SandboxStart } from "../adapter.ts";
import type { Command, CommandResult, Environment } from "../command.ts";
import type { AgentNeeds, Confinement, Enclosed, Enclosure } from "../confinement/confinement.ts";
import { findConfinement } from "../confinement/find.ts";
import { Dependencies, type Dependency } from "./dependencies.ts";
import { Layers } from "./layers.ts";
import { Pool } from "./pool.ts";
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
  /** The dependency folders that the workspace has now. */
  dependencies(): Promise<Dependency[]>;
}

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

  async open({ thread, snapshot }: SandboxStart): Promise<Sandbox> {
    if (this.#tenants.has(thread)) {
      throw new Failure(
        "thread_busy",
        "A turn or a check is using this thread's sandbox.",
        "Wait for it, or stop it.",
      );
    }
    this.#tenants.add(thread);
    let slot: Slot | undefined;
    const onRelease = (): void => {
      this.#tenants.delete(thread);
      const used = slot;
      if (used) this.#tidy(() => this.#reclaim(used));
    };
    try {
      await this.#tidying;
      slot = await this.pool.take(snapshot);
      return await this.#furnish(slot, { thread, snapshot }, onRelease);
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
        if (!isWanted(thread) && !this.#tenants.has(thread)) await this.layers.remove(thread);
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

  async #furnish(slot: Slot, { thread, snapshot }: SandboxStart, onRelease: () => void): Promise<Sandbox> {
    const { workspace, hidden, files } = this.options;
    const { objects } = files;
    const place = {
      workspace,
      root: slot.root,
      layer: this.layers.of(thread),
      overlay: this.layers.overlayDirectory(thread),
    };
    const lent = (await this.options.dependencies()).filter(
      ({ path }) => !entryAt(objects, snapshot.tree, path),
    );
    const inherited = (await readManifest(objects, snapshot.manifest)).skipped;
    // A copy of the dependencies must not be captured, even at a fork point from before they were ignored.
    const protectedPaths = [...lent, ...inherited.filter(({ reason }) => reason === "protected")].map(
      ({ path }) => path,
    );
    await slot.directory.snapshot({ protectedPaths: new Set(protectedPaths) });
    slot.occupy(thread);
    await this.layers.moveBack(thread, slot.root);
    const enclosure = { ...place, hidden, dependencies: new Dependencies(lent, place) };
    return new ScratchSandbox({
      slot,
      objects,
      confinement: await this.confinement(),
      enclosure,
      inherited,
      onRelease,
    });
  }

  /** Moves the tenant's left-out files to its layer, and gives the directory back. */
  async #reclaim(slot: Slot): Promise<void> {
    try {
      const tenant = slot.state?.tenant;
      if (tenant) await this.layers.list(tenant, await slot.vacate(this.layers.keptDirectory(tenant)));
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

export interface ScratchParts {
  slot: Slot;
  objects: ObjectStore;
  confinement: Confinement;
  enclosure: Enclosure;
  /** What the capture that it starts from left out. */
  inherited: SkippedPath[];
  onRelease(): void;
}

/** One thread's use of a pooled directory. */
export class ScratchSandbox implements Sandbox {
  readonly kind = "scratch";
  readonly root: string;
  readonly confined: boolean;
  #isReleased = false;

  constructor(private readonly parts: ScratchParts) {
    this.root = parts.slot.root;
    this.confined = parts.confinement.info.name !== "none";
  }

  readRoot(path: string): string {
    return this.parts.enclosure.dependencies.readRoot(path);
  }

  run(command: Command): Promise<CommandResult> {
    this.parts.slot.expectCommand();
    return this.parts.confinement.run(command, this.parts.enclosure);
  }

  enclose(agent: AgentNeeds): Promise<Enclosed> {
    this.parts.slot.expectCommand();
    return this.parts.confinement.enclose(agent, this.parts.enclosure);
  }

  /** What the folder's capture left out is absent here, and has to stay listed: a goto deletes what is not. */
  async snapshot(): Promise<Scan> {
    const { slot, objects, inherited } = this.parts;
    const scan = await slot.directory.snapshot();
    const own = new Set(scan.skipped.map(({ path }) => path));
    const absent = inherited.filter(
      ({ path }) => !isCoveredBy(own, path) && !entryAt(objects, scan.tree, path),
    );
    const skipped = [...absent, ...scan.skipped];
    const manifest = putManifest(objects, { ...(await readManifest(objects, scan.manifest)), skipped });
    return { tree: scan.tree, manifest, skipped };
  }

  leftOut(path: string): Promise<SkipReason | undefined> {
    return this.parts.slot.directory.leftOut(path);
  }

  async release(): Promise<void> {
    if (!this.#isReleased) this.parts.onRelease();
    this.#isReleased = true;
  }
}
