import type { ObjectId, SkippedPath } from "../protocol/snapshot.ts";
import type { ObjectStore } from "../store/objects.ts";
import { byPath } from "./paths.ts";

/** What a git tree cannot say about a directory. Its JSON is part of the store format. */
export interface Manifest {
  skipped: SkippedPath[];
  /** The permission bits of each file and folder that not everyone may read. */
  modes: Record<string, number>;
}

export async function readManifest(
  objects: Pick<ObjectStore, "readBlob">,
  id: ObjectId | null,
): Promise<Manifest> {
  return decode(id === null ? undefined : await objects.readBlob(id));
}

export function readManifestNow(objects: Pick<ObjectStore, "readBlobNow">, id: ObjectId | null): Manifest {
  return decode(id === null ? undefined : objects.readBlobNow(id));
}

function decode(bytes: Buffer | undefined): Manifest {
  const stored: Partial<Manifest> = bytes ? JSON.parse(bytes.toString()) : {};
  // Without a prototype, a file named `constructor` has no mode unless it was given one.
  return { skipped: stored.skipped ?? [], modes: Object.assign(Object.create(null), stored.modes) };
}

/** Equal manifests get the same id, in whatever order their paths come. */
export function putManifest(objects: Pick<ObjectStore, "putBlob">, manifest: Manifest): ObjectId | null {
  const skipped = manifest.skipped.map(({ path, reason }) => ({ path, reason })).sort(byPath);
  const modes = Object.entries(manifest.modes).sort(([one], [other]) => (one < other ? -1 : 1));
  if (skipped.length === 0 && modes.length === 0) return null;
  return objects.putBlob(JSON.stringify({ skipped, modes: Object.fromEntries(modes) }));
}

/** The bits that a manifest keeps of this mode, if it is a private one. */
export function privateMode(mode: number): number | undefined {
  return (mode & READABLE_BY_OTHERS) === READABLE_BY_OTHERS ? undefined : mode & 0o777;
}

export const READABLE_BY_OTHERS = 0o044;
