import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
} from "node:fs";
import { systemCode } from "../protocol/errors.ts";
import type { ObjectId, SkipReason } from "../protocol/snapshot.ts";

/** What tells one version of a file from the next without reading it. No program can set the change time back. */
export type Stamp = Pick<Stats, "mode" | "size" | "mtimeMs" | "ctimeMs" | "ino">;

/** The contents that a file or link had under a stamp. */
export interface FileState extends Stamp {
  id: ObjectId;
  /** It was read so soon after a write that another write could have left the same stamp. */
  racy: boolean;
}

export interface Reading {
  /** For a link, where it points. */
  bytes: Buffer;
  stats: Stats;
  racy: boolean;
}

/** Reads a file or a link without following it, or says why it cannot be captured. `seen` saves one `lstat`. */
export function readEntry(location: string | Buffer, maxBytes: number, seen?: Stats): Reading | SkipReason {
  try {
    for (let attempt = 1; ; attempt++) {
      const started = Date.now();
      const stats = (attempt === 1 && seen) || lstatSync(location);
      if (!stats.isFile() && !stats.isSymbolicLink()) return "special";
      if (stats.isFile() && stats.size > maxBytes) return "too_large";
      const { bytes, after } = stats.isFile() ? readRegular(location, stats.size) : readLink(location);
      if (sameStamp(stats, after)) return { bytes, stats, racy: isRacy(stats, started) };
      // A file that never rests, such as a busy log, is better captured as it was read than not at all.
      if (attempt === ATTEMPTS)
        return stats.isFile() && after.isFile() ? { bytes, stats, racy: true } : "vanished";
    }
  } catch (error) {
    return skipReasonOf(error);
  }
}

/** Undefined when nothing is there, or nothing can be seen. */
export function statsOf(location: string | Buffer): Stats | undefined {
  try {
    return lstatSync(location, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A failure that is no fault of the path, such as running out of descriptors, is thrown on. */
export function skipReasonOf(error: unknown): SkipReason {
  const code = systemCode(error);
  if (code === undefined || !/^E[A-Z]+$/.test(code) || ["EMFILE", "ENFILE", "ENOMEM"].includes(code))
    throw error;
  return code === "ENOENT" || code === "ENOTDIR" ? "vanished" : "unreadable";
}

export function stateOf(
  id: ObjectId,
  { mode, size, mtimeMs, ctimeMs, ino }: Stamp,
  racy: boolean,
): FileState {
  return { id, mode, size, mtimeMs, ctimeMs, ino, racy };
}

export function stampOf({ mode, size, mtimeMs, ctimeMs, ino }: Stamp): Stamp {
  return { mode, size, mtimeMs, ctimeMs, ino };
}

/** Whether the file with this stamp is sure to have the state's contents. */
export function vouchesFor(state: FileState, stamp: Stamp): boolean {
  return !state.racy && sameStamp(state, stamp);
}

export function sameStamp(one: Stamp, other: Stamp): boolean {
  return (
    one.ctimeMs === other.ctimeMs &&
    one.mtimeMs === other.mtimeMs &&
    one.size === other.size &&
    one.ino === other.ino &&
    one.mode === other.mode
  );
}

/** Whether a write at `time` could still be given the same change time. */
export function isRacy({ ctimeMs, mtimeMs }: Stamp, time: number): boolean {
  const wholeSeconds = ctimeMs % 1000 === 0 && mtimeMs % 1000 === 0;
  return ctimeMs > time - (wholeSeconds ? COARSE_TICK_MS : 0) - CLOCK_TICK_MS;
}

/** Systems stamp files from a clock that moves in ticks, of up to 16 ms. */
export const CLOCK_TICK_MS = 20;
/** Some file systems keep only whole seconds, and FAT only even ones. */
const COARSE_TICK_MS = 2000;
const ATTEMPTS = 3;

// Should a link or a FIFO take the file's place, opening it must neither follow nor wait.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

function readRegular(location: string | Buffer, size: number): { bytes: Buffer; after: Stats } {
  const descriptor = openSync(location, OPEN_FLAGS);
  try {
    const bytes = Buffer.allocUnsafe(size);
    let length = 0;
    while (length < size) {
      const count = readSync(descriptor, bytes, length, size - length, length);
      if (count === 0) break;
      length += count;
    }
    return { bytes: length < size ? bytes.subarray(0, length) : bytes, after: fstatSync(descriptor) };
  } finally {
    closeSync(descriptor);
  }
}

function readLink(location: string | Buffer): { bytes: Buffer; after: Stats } {
  return { bytes: readlinkSync(location, "buffer"), after: lstatSync(location) };
}

/** How many numbers a stamp takes in a table. */
export const STAMP_LENGTH = 5;

export function packStamp(
  { ctimeMs, mtimeMs, size, ino, mode }: Stamp,
  table: Float64Array,
  row: number,
): void {
  const at = row * STAMP_LENGTH;
  [table[at], table[at + 1], table[at + 2], table[at + 3], table[at + 4]] = [
    ctimeMs,
    mtimeMs,
    size,
    ino,
    mode,
  ];
}

export function unpackStamp(table: Float64Array, row: number): Stamp {
  const field = (index: number): number => table[row * STAMP_LENGTH + index] ?? 0;
  return { ctimeMs: field(0), mtimeMs: field(1), size: field(2), ino: field(3), mode: field(4) };
}
