import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";

const TAIL_BYTES = 1024 * 1024;

/** The last lines of a log. Undefined where there is no file to read. */
export function tailOf(path: string): string[] | undefined {
  try {
    if (!statSync(path).isFile()) return undefined;
    const descriptor = openSync(path, "r");
    try {
      const { size } = fstatSync(descriptor);
      const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
      readSync(descriptor, bytes, 0, bytes.length, size - bytes.length);
      return bytes.toString().split("\n").filter(Boolean);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}
