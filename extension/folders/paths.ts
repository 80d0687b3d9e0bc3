import { realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { pathInside } from "../../server/protocol/containment.ts";

/**
 * The path under which captures hold a file. An editor keeps the spelling that the file was opened with, which may
 * lead through a link, as `/tmp` does on macOS, or differ from the disk's in case.
 */
export function capturedPath(root: string, file: string): string | undefined {
  return pathInside(realLocation(root), realLocation(file)) || pathInside(root, file) || undefined;
}

/** On Windows a person types and pastes backslashes. Elsewhere one is part of a name. */
export function typedPath(text: string, separator: string = sep): string {
  return text.replaceAll(separator, "/");
}

/** A file with unsaved text need not be on the disk. */
function realLocation(location: string): string {
  try {
    return realpathSync.native(location);
  } catch {
    const parent = dirname(location);
    return parent === location ? location : join(realLocation(parent), basename(location));
  }
}
