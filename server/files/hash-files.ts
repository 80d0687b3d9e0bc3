/** Hashes many files on all cores, and can copy them on the way. A file that gives any trouble is left to the caller. */
import { pacer } from "../base/pace.ts";
import type { Modules } from "../base/shared-loop.ts";
import { SharedLoop, STEPS_FOR_A_THREAD, sharedBytes, sharedNumbers } from "../base/shared-loop.ts";
import type { FileVersion } from "../protocol/snapshot.ts";
import { ID_BYTES } from "../store/objects/object.ts";
import type { FileState } from "./read-file.ts";
import { isRacy, STAMP_LENGTH, stateOf, unpackStamp } from "./read-file.ts";
import type { ScanOptions } from "./scanner.ts";

export const MANY_FILES = STEPS_FOR_A_THREAD;

export interface Copying {
  /** Where the copies go. Their folders are there already. */
  root: string;
  /** For each path. A copy of anything else gets no state. */
  expected: readonly FileVersion[];
}

/** The states of the files that held still while they were read, or of their copies. */
export async function hashFiles(
  root: string,
  paths: readonly string[],
  {
    maxBytes,
    copying,
    signal,
    onProgress,
  }: { maxBytes: number; copying?: Copying } & Pick<ScanOptions, "signal" | "onProgress">,
): Promise<Map<string, FileState>> {
  const job: Job = {
    root,
    paths: paths.join("\0"),
    maxBytes,
    copyTo: copying?.root,
    ids: sharedBytes(paths.length * ID_BYTES),
    executable: sharedBytes(paths.length),
    stamps: sharedNumbers(paths.length * STAMP_LENGTH),
  };
  const ids = Buffer.from(job.ids.buffer);
  for (const [row, { id, mode }] of copying?.expected.entries() ?? []) {
    ids.write(id, row * ID_BYTES, "hex");
    job.executable[row] = Number(mode === "executable");
  }
  const began = Date.now();
  const loop = new SharedLoop(hashFile, job, paths.length, copying ? "slow" : "quick");
  await loop.run(signal, (done) => onProgress?.({ done, total: paths.length })).finally(() => loop.stop());
  const [states, pace] = [new Map<string, FileState>(), pacer(signal)];
  for (const [row, path] of paths.entries()) {
    await pace();
    const stamp = unpackStamp(job.stamps, row);
    const id = ids.toString("hex", row * ID_BYTES, (row + 1) * ID_BYTES);
    // Nobody else knows of a copy yet.
    if (stamp.mode !== 0) states.set(path, stateOf(id, stamp, isRacy(stamp, copying ? Date.now() : began)));
  }
  return states;
}

interface Job {
  root: string;
  paths: string;
  maxBytes: number;
  copyTo: string | undefined;
  ids: Uint8Array;
  executable: Uint8Array;
  stamps: Float64Array;
}

function hashFile(
  { fs, crypto }: Modules,
  { root, paths, maxBytes, copyTo, ids, executable, stamps }: Job,
): (row: number) => void {
  const { O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  const names = paths.split("\0");
  const buffer = Buffer.allocUnsafeSlow(256 * 1024);
  return (row) => {
    let [source, copy]: (number | undefined)[] = [];
    try {
      source = fs.openSync(`${root}/${names[row]}`, O_NOFOLLOW | O_NONBLOCK);
      let stats = fs.fstatSync(source);
      if (!stats.isFile() || stats.size > maxBytes) return;
      if (copyTo !== undefined)
        copy = fs.openSync(`${copyTo}/${names[row]}`, "wx", executable[row] ? 0o777 : 0o666);
      const hash = crypto.createHash("sha1").update(`blob ${stats.size}\0`);
      for (let left = stats.size; left > 0; ) {
        const length = fs.readSync(source, buffer, 0, Math.min(left, buffer.length), null);
        if (length === 0 || (copy !== undefined && fs.writeSync(copy, buffer, 0, length) < length)) return;
        hash.update(buffer.subarray(0, length));
        left -= length;
      }
      const id = hash.digest();
      // A file that was written meanwhile has another stamp by now, so this one vouches for nothing.
      if (copy !== undefined) {
        if (id.compare(ids, row * id.length, (row + 1) * id.length) !== 0) return;
        stats = fs.fstatSync(copy);
      }
      ids.set(id, row * id.length);
      stamps.set([stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino, stats.mode], row * 5);
    } catch {
      // The caller meets the same fault, and reports it.
    } finally {
      if (source !== undefined) fs.closeSync(source);
      if (copy !== undefined) fs.closeSync(copy);
    }
  };
}
