import { readFileSync, statSync } from "node:fs";

/** A small file's text, or undefined where there is no file that can be read. */
export function readText(path: string): string | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}

/** Differs whenever the file was written, replaced or removed. Empty where there is none. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}` : "";
  } catch {
    return "";
  }
}
