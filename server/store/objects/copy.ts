import type { ObjectId } from "../../protocol/snapshot.ts";
import { type Compressed, expand, expandNow, type GitObject, idOf } from "./object.ts";

/** One stored form of an object, read from the disk and not yet trusted. */
export interface Copy {
  parts: Compressed[];
  /** Makes the object from the inflated parts. */
  assemble(parts: Buffer[]): GitObject | undefined;
}

/** The object, if the copy inflates to bytes that have this id. */
export function openCopyNow(copy: Copy, id: ObjectId): GitObject | undefined {
  try {
    return ifGenuine(copy.assemble(copy.parts.map(expandNow)), id);
  } catch {
    return undefined;
  }
}

/** As {@link openCopyNow}, with large parts inflated off the event loop. */
export async function openCopy(copy: Copy, id: ObjectId): Promise<GitObject | undefined> {
  try {
    return ifGenuine(copy.assemble(await Promise.all(copy.parts.map(expand))), id);
  } catch {
    return undefined;
  }
}

function ifGenuine(object: GitObject | undefined, id: ObjectId): GitObject | undefined {
  return object && idOf(object) === id ? object : undefined;
}
