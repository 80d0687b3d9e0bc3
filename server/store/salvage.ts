import { renameSync, rmSync } from "node:fs";
import { basename, relative } from "node:path";
import { pacer } from "../base/pace.ts";
import { Failure } from "../protocol/errors.ts";
import { runGit } from "./git.ts";
import type { Inspection } from "./inspection.ts";
import { openCopy } from "./objects/copy.ts";
import { PackWriter } from "./packs/pack-writer.ts";
import type { Pack } from "./packs/pack.ts";
import { openPack } from "./packs/packs.ts";
import { setAsidePath } from "./set-aside.ts";
import type { Store } from "./store.ts";

/** Moves damaged files out of the repository, after storing again every object that is still good in them. */
export async function salvage(store: Store, { damagedLoose, damagedPacks }: Inspection): Promise<void> {
  const { loose, packs } = store.objects.database;
  for (const id of damagedLoose) renameSync(loose.path(id), setAsidePath(store.directory, id));
  for (const stem of damagedPacks) {
    const pack = openPack(stem) ?? (await indexAgain(store, stem));
    if (await pack?.isIntact()) continue;
    const copy = pack && (await copyWhatIsGood(store, pack));
    // If only its header or checksum was hurt, the copy is the same pack, and has replaced it.
    if (copy?.stem === stem) continue;
    renameSync(`${stem}.pack`, setAsidePath(store.directory, `${basename(stem)}.pack`));
    packs.remove(stem);
  }
  packs.reload();
}

/** Undefined if the pack itself is damaged too. */
async function indexAgain({ objects }: Store, stem: string): Promise<Pack | undefined> {
  rmSync(`${stem}.idx`, { force: true });
  try {
    await runGit(objects.repository, ["index-pack", `${relative(objects.repository, stem)}.pack`]);
  } catch (error) {
    if (!(error instanceof Failure && error.code === "git_failed")) throw error;
  }
  return openPack(stem);
}

async function copyWhatIsGood({ objects }: Store, pack: Pack): Promise<Pack> {
  const writer = new PackWriter(objects.database.packs);
  const pace = pacer();
  try {
    for (const id of pack.index.ids()) {
      const copy = pack.read(id);
      const object = copy && (await openCopy(copy, id));
      if (object) await writer.add(id, object);
      await pace();
    }
    return await writer.finish();
  } finally {
    writer.discard();
  }
}
