import { createHash } from "node:crypto";
import {
  closeSync,
  fchmodSync,
  fstatSync,
  lstatSync,
  openSync,
  renameSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import type { FileVersion } from "../protocol/snapshot.ts";
import { syncDescriptor } from "../store/durable.ts";
import { treeModeOf } from "./inventory.ts";
import { privateMode, READABLE_BY_OTHERS } from "./manifest.ts";
import { childPath, locate, splitPath } from "./paths.ts";
import { sameStamp, stampOf, statsOf } from "./read-file.ts";

/** New contents, each waiting beside its path until it is whole. The folders that lead there must be real. */
export class Staging {
  readonly #descriptors: number[] = [];

  constructor(private readonly root: string) {}

  /** `restricted` is the private mode, which the file then has before its first byte. */
  add(path: string, { mode: kind }: FileVersion, bytes: Buffer, restricted: number | undefined): void {
    this.discard(path);
    const temporary = this.#temporary(path);
    if (kind === "symlink") {
      symlinkSync(bytes, temporary);
      return;
    }
    const descriptor = openSync(temporary, "wx", restricted ?? (kind === "executable" ? 0o777 : 0o666));
    this.#descriptors.push(descriptor);
    const created = fstatSync(descriptor).mode & 0o777;
    const mode = restricted ?? publicMode(kind, created, statsOf(locate(this.root, path)));
    if (mode !== created) fchmodSync(descriptor, mode);
    writeFileSync(descriptor, bytes);
  }

  /** Has a file that is on the same disk already wait for the path. */
  adopt(path: string, file: string): void {
    renameSync(file, this.#temporary(path));
  }

  /** All at once, so that the file system commits them together. */
  async sync(): Promise<void> {
    const outcomes = await Promise.allSettled(
      this.#descriptors.map((descriptor) => syncDescriptor(descriptor)),
    );
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  }

  close(): void {
    for (const descriptor of this.#descriptors.splice(0)) closeSync(descriptor);
  }

  /** Gives the file's stamp, unless another program has written to it already. */
  publish(path: string): Stats | undefined {
    const [temporary, location] = [this.#temporary(path), locate(this.root, path)];
    const staged = lstatSync(temporary);
    renameSync(temporary, location);
    const stats = statsOf(location);
    // The rename itself sets the change time.
    return stats && sameStamp({ ...stampOf(staged), ctimeMs: stats.ctimeMs }, stats) ? stats : undefined;
  }

  /** Removes what waits for the path, also where a crash left it. */
  discard(path: string): void {
    const temporary = this.#temporary(path);
    if (statsOf(temporary)) unlinkSync(temporary);
  }

  #temporary(path: string): string | Buffer {
    return locate(this.root, temporaryPathFor(path));
  }
}

/** It follows from the path alone, so that a later run can find what a crash left. */
export function temporaryPathFor(path: string): string {
  const { folder, name } = splitPath(path);
  const hash = createHash("sha1").update(name, "utf16le").digest("hex");
  return childPath(folder, `.forkpoint-${hash.slice(0, 16)}.tmp`);
}

export function isTemporaryName(name: string): boolean {
  return /^\.forkpoint-[0-9a-f]{16}\.tmp$/.test(name);
}

/** A file that is not private keeps the permissions that it has, or gets a new file's, readable by all. */
function publicMode(kind: "file" | "executable", created: number, existing: Stats | undefined): number {
  if (existing?.isFile() && treeModeOf(existing.mode) === kind && privateMode(existing.mode) === undefined) {
    return existing.mode & 0o777;
  }
  return created | READABLE_BY_OTHERS | (kind === "executable" ? 0o111 : 0);
}
