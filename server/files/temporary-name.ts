import { createHash } from "node:crypto";
import { childPath, splitPath } from "./paths.ts";

/** Where a path's next contents wait. It follows from the path alone, so a later run can find what a crash left. */
export function temporaryPathFor(path: string): string {
  const { folder, name } = splitPath(path);
  const hash = createHash("sha1").update(name, "utf16le").digest("hex");
  return childPath(folder, `.forkpoint-${hash.slice(0, 16)}.tmp`);
}

export function isTemporaryName(name: string): boolean {
  return /^\.forkpoint-[0-9a-f]{16}\.tmp$/.test(name);
}
