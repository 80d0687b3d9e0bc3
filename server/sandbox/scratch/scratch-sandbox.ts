import { putManifest, readManifest } from "../../files/manifest.ts";
import type { Scan } from "../../files/scanner.ts";
import { entryAt } from "../../files/trees.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { SkippedPath, SkipReason } from "../../protocol/snapshot.ts";
import type { ObjectStore } from "../../store/objects.ts";
import type { Sandbox } from "../adapter.ts";
import type { Command, CommandResult } from "../command.ts";
import type { AgentNeeds, Confinement, Enclosed, Enclosure } from "../confinement/confinement.ts";
import type { Lent, Loan } from "./ignored-files.ts";
import { lendIgnoredFiles } from "./ignored-files.ts";
import type { Slot } from "./slot.ts";

export interface ScratchParts {
  slot: Slot;
  objects: ObjectStore;
  confinement: Confinement;
  enclosure: Enclosure;
  /** What the capture that it starts from left out. */
  inherited: SkippedPath[];
  loan: Loan;
  onRelease(): void;
}

/** One thread's use of a pooled directory. */
export class ScratchSandbox implements Sandbox {
  readonly kind = "scratch";
  readonly root: string;
  readonly confined: boolean;
  /** Which of the folder's left-out files its commands got, and which not. */
  lent: Lent = { paths: [], withheld: [] };
  #isReleased = false;

  constructor(private readonly parts: ScratchParts) {
    this.root = parts.slot.root;
    this.confined = parts.confinement.info.name !== "none";
  }

  readRoot(path: string): string {
    return this.parts.enclosure.dependencies.readRoot(path);
  }

  async run(command: Command): Promise<CommandResult> {
    await this.#prepareForCommand(command.signal);
    return this.parts.confinement.run(command, this.parts.enclosure);
  }

  async enclose(agent: AgentNeeds): Promise<Enclosed> {
    await this.#prepareForCommand();
    return this.parts.confinement.enclose(agent, this.parts.enclosure);
  }

  async #prepareForCommand(signal?: AbortSignal): Promise<void> {
    const { slot, loan, enclosure } = this.parts;
    slot.expectCommand();
    this.lent = await lendIgnoredFiles(loan, enclosure, signal);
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
