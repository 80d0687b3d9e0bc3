import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TEMPORARY_PREFIX } from "./durable.ts";
import { ifPresent } from "./optional.ts";

/** Removes what a killed host, or its git, left half written. Only the holder of the lock may call it. */
export function sweep(store: string, repository: string): void {
  const packs = join(repository, "objects", "pack");
  const directories = [
    ...["", "state", "cache", "damaged"].map((name) => join(store, name)),
    ...["", "objects", "refs/heads"].map((name) => join(repository, name)),
    packs,
  ];
  for (const directory of directories) {
    const names = ifPresent(() => readdirSync(directory)) ?? [];
    const lacksPack = (name: string): boolean => !names.includes(name.replace(/\.\w+$/, ".pack"));
    for (const name of names) {
      const isOrphan = directory === packs && name.startsWith("pack-") && lacksPack(name);
      if (isOrphan || name.startsWith(TEMPORARY_PREFIX)) {
        rmSync(join(directory, name), { recursive: true, force: true });
      }
    }
  }
}
