/**
 * Git only writes the new pack. An old copy is deleted here, and only once that pack is checked, durable and
 * known to hold the object, so captures and reads go on meanwhile. Calls must not overlap one another.
 */
import { rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { pacer } from "../base/pace.ts";
import { TEMPORARY_PREFIX } from "./durable.ts";
import { runGit } from "./git.ts";
import type { ObjectStore } from "./objects.ts";
import type { Pack } from "./packs/pack.ts";

/** Past any of these, packing is worth a process. */
const DUE = { looseObjects: 1000, looseBytes: 16 * 1024 * 1024, packs: 12 };

/** A pack under this size is always merged, which is cheap and lets new objects be deltas of its own. */
const SMALL_PACK_BYTES = 8 * 1024 * 1024;

const WITH_UNREACHABLE = ["--keep-unreachable", "--pack-loose-unreachable"];

export async function isPackingDue(objects: ObjectStore): Promise<boolean> {
  const packs = objects.database.packs.rescan();
  const { count, bytes } = await measureUnpacked(objects);
  return packs.length > DUE.packs || count > DUE.looseObjects || bytes > DUE.looseBytes;
}

/** Merges the loose objects and the smaller packs on one core, so the cost follows what is new. */
export async function packRecent(objects: ObjectStore, signal: AbortSignal): Promise<void> {
  const packs = objects.database.packs.rescan();
  const merged = worthMerging(packs, (await measureUnpacked(objects)).bytes);
  const kept = packs.filter((pack) => !merged.includes(pack));
  const options = kept.map(({ stem }) => `--keep-pack=${basename(stem)}.pack`);
  const pack = await writePack(objects, [...WITH_UNREACHABLE, ...options, "--threads=1"], signal);
  await removeCopies(objects, pack, merged);
}

/** Puts everything in one pack, and looks for every delta afresh. */
export async function packEverything(objects: ObjectStore, signal: AbortSignal): Promise<void> {
  const packs = objects.database.packs.rescan();
  const pack = await writePack(objects, [...WITH_UNREACHABLE, "--no-reuse-object"], signal);
  await removeCopies(objects, pack, packs);
}

/** Deletes every object that no ref reaches, from packs too. Nothing may be put meanwhile. */
export async function eraseUnreachable(objects: ObjectStore): Promise<void> {
  const { loose, packs } = objects.database;
  // A stock `git gc` leaves a graph of commits, which would name some that are gone.
  rmSync(join(objects.repository, "objects", "info"), { recursive: true, force: true });
  const pack = await writePack(objects, []);
  for (const stem of packs.stems()) if (stem !== pack.stem) packs.remove(stem);
  for (const id of loose.list()) loose.remove(id);
  packs.remove(join(packs.directory, TEMPORARY_PREFIX));
}

/** A loose copy of a packed object does not count: it mends that pack, and stays until a repair. */
async function measureUnpacked({ database }: ObjectStore): Promise<{ count: number; bytes: number }> {
  const pace = pacer();
  const unpacked = { count: 0, bytes: 0 };
  for (const id of database.loose.list()) {
    if (database.packs.known.some((pack) => pack.has(id))) continue;
    unpacked.count++;
    unpacked.bytes += database.loose.size(id);
    await pace();
  }
  return unpacked;
}

/** Leaves each pack that is over twice the size of all smaller ones, so an object is rewritten few times. */
function worthMerging(packs: Pack[], looseBytes: number): Pack[] {
  const bySize = packs.map((pack) => ({ pack, size: pack.size })).sort((a, b) => a.size - b.size);
  let smaller = looseBytes;
  let count = 0;
  for (const [index, { size }] of bySize.entries()) {
    if (size < SMALL_PACK_BYTES || size < 2 * smaller) count = index + 1;
    smaller += size;
  }
  return bySize.slice(0, count).map(({ pack }) => pack);
}

async function writePack(objects: ObjectStore, options: string[], signal?: AbortSignal): Promise<Pack> {
  const { repository, database } = objects;
  const base = database.packs.temporaryStem();
  // Reporting progress makes git die with the host, by a broken pipe, and so write nothing after the next sweep.
  const common = ["--all", "--progress", "--missing=allow-any", "--delta-base-offset", "--window-memory=64m"];
  try {
    const name = await runGit(
      repository,
      ["pack-objects", ...common, ...options, relative(repository, base)],
      signal,
    );
    const stem = `${base}-${name.trim()}`;
    await runGit(
      repository,
      ["index-pack", "--verify", "--threads=1", `${relative(repository, stem)}.pack`],
      signal,
    );
    return await database.packs.install(stem);
  } finally {
    // A git that was stopped leaves its own temporary files.
    for (const stem of [
      base,
      join(database.packs.directory, "tmp_pack_"),
      join(database.packs.directory, "tmp_idx_"),
    ]) {
      database.packs.remove(stem);
    }
  }
}

async function removeCopies({ database }: ObjectStore, pack: Pack, older: Pack[]): Promise<void> {
  const pace = pacer();
  const holdsAllOf = async (other: Pack): Promise<boolean> => {
    for (const id of other.index.ids()) {
      if (!pack.has(id)) return false;
      await pace();
    }
    return true;
  };
  for (const other of older) {
    if (other.stem !== pack.stem && (await holdsAllOf(other))) database.packs.remove(other.stem);
  }
  for (const id of database.loose.list()) {
    if (pack.has(id)) database.loose.remove(id);
    await pace();
  }
}
