import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import {
  ifPresent,
  PRIVATE_DIRECTORY,
  PRIVATE_FILE,
  renameInStore,
  syncDirectory,
  syncFile,
  temporaryPath,
} from "../durable.ts";
import { Pack } from "./pack.ts";
import { PackIndex } from "./pack-index.ts";

export class Packs {
  #known: Pack[] | undefined;

  constructor(readonly directory: string) {}

  /** As last seen. */
  get known(): readonly Pack[] {
    return this.#known ?? this.rescan();
  }

  /** Reads every index from the disk again. */
  reload(): Pack[] {
    this.#known = undefined;
    return this.rescan();
  }

  /** Looks again, since stock git may have repacked the store. A pack with a damaged index is left out. */
  rescan(): Pack[] {
    const before = new Map(this.#known?.map((pack) => [pack.stem, pack]));
    this.#known = this.stems().flatMap((stem) => before.get(stem) ?? openPack(stem) ?? []);
    return this.#known;
  }

  /** Every pack on the disk, usable or not. */
  stems(): string[] {
    return this.#names()
      .filter((name) => /^pack-.*\.pack$/.test(name))
      .map((name) => join(this.directory, basename(name, ".pack")));
  }

  /** A place to write a pack, and its index, before {@link install}. */
  temporaryStem(): string {
    mkdirSync(this.directory, { recursive: true, mode: PRIVATE_DIRECTORY });
    return temporaryPath(this.directory);
  }

  /** Makes a finished pack durable, and then visible. */
  async install(temporaryStem: string): Promise<Pack> {
    const index = openPack(temporaryStem)?.index;
    if (!index) throw new Error("The index of a new pack does not read back.");
    const pack = new Pack(join(this.directory, `pack-${index.packChecksum.toString("hex")}`), index);
    for (const path of [`${temporaryStem}.pack`, `${temporaryStem}.idx`]) {
      // Git makes them read-only, and Windows then cannot sync them.
      chmodSync(path, PRIVATE_FILE);
      await syncFile(path);
    }
    // An index without its pack is plainly a leftover, while a pack without its index may be all there is.
    renameInStore(`${temporaryStem}.idx`, `${pack.stem}.idx`);
    renameInStore(`${temporaryStem}.pack`, `${pack.stem}.pack`);
    await syncDirectory(this.directory);
    this.#known = [pack, ...this.known.filter(({ stem }) => stem !== pack.stem)];
    return pack;
  }

  /** Deletes a pack, and then whatever git keeps beside it. */
  remove(stem: string): void {
    rmSync(`${stem}.pack`, { force: true });
    this.#known = this.#known?.filter((pack) => pack.stem !== stem);
    for (const name of this.#names()) {
      // A multi-pack index, from a stock `git maintenance`, would name the pack that is gone.
      if (name.startsWith(basename(stem)) || name.startsWith("multi-pack-index")) {
        rmSync(join(this.directory, name), { recursive: true, force: true });
      }
    }
  }

  #names(): string[] {
    return ifPresent(() => readdirSync(this.directory)) ?? [];
  }
}

export function openPack(stem: string): Pack | undefined {
  const bytes = ifPresent(() => readFileSync(`${stem}.idx`));
  const index = bytes && PackIndex.parse(bytes);
  return index && new Pack(stem, index);
}
