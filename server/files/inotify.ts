import { type FSWatcher, statfsSync, watch } from "node:fs";
import { messageOf, systemCode } from "../protocol/errors.ts";
import { decodePath } from "../protocol/path-bytes.ts";
import { countEvent, KernelQueue } from "./kernel-queue.ts";
import { childPath, locate } from "./paths.ts";
import type { Touched, Watcher, Watching } from "./watcher.ts";
import { MAX_TOUCHED } from "./watcher.ts";

/** Linux's own watcher, with a watch on each folder. */
export class InotifyWatcher implements Watcher {
  readonly #watches = new Map<string, FSWatcher>();
  #queue: KernelQueue | undefined;
  #touched = new Set<string>();
  #lastWasFlood = false;
  #gaveUp: string | undefined;
  onChange = (): void => undefined;

  constructor(private readonly root: string) {}

  status(): Watching {
    const flooded = this.#lastWasFlood || this.#queue?.flooded;
    const reason = this.#gaveUp ?? (flooded ? "more changed at once than the system can report" : undefined);
    return reason === undefined ? { mode: "watch" } : { mode: "scan", reason };
  }

  watch(folder: string): void {
    if (!this.#start()) return;
    const location = locate(this.root, folder);
    const earlier = this.#watches.get(folder);
    try {
      if (!localFileSystems.has(statfsSync(location).type)) {
        this.#giveUp("the files are on a network or virtual file system, which does not report every change");
        return;
      }
      const watcher = watch(location, { persistent: false, encoding: "buffer" }, (_, name) => {
        countEvent();
        this.onChange();
        if (name && this.#touched.size < MAX_TOUCHED) this.#touched.add(childPath(folder, decodePath(name)));
      });
      watcher.on("error", (error) => this.#giveUp(reasonOf(error)));
      this.#watches.set(folder, watcher);
      earlier?.close();
    } catch (error) {
      // A folder that is gone or closed to us cannot be listed either, and each snapshot tries it again.
      if (!pathFaults.has(systemCode(error))) this.#giveUp(reasonOf(error));
    }
  }

  unwatch(folder: string): void {
    this.#watches.get(folder)?.close();
    // The kernel queues an event for the end of a watch, which Node swallows.
    if (this.#watches.delete(folder)) countEvent();
  }

  async takeTouched(): Promise<Touched> {
    const outcome = await this.#queue?.drain();
    if (outcome === "silent") this.#giveUp("the system does not report changes here");
    this.#lastWasFlood = outcome === "flooded" || this.#touched.size >= MAX_TOUCHED;
    const paths = this.#touched;
    this.#touched = new Set();
    return { paths, complete: outcome === "complete" && this.status().mode === "watch" };
  }

  close(): void {
    for (const folder of this.#watches.keys()) this.unwatch(folder);
    this.#queue?.close();
    this.#queue = undefined;
    this.onChange();
  }

  #start(): boolean {
    try {
      if (this.#gaveUp === undefined) this.#queue ??= new KernelQueue();
    } catch (error) {
      this.#giveUp(reasonOf(error));
    }
    return this.#gaveUp === undefined;
  }

  /** Watching only some folders would be of no use, so their watches go back to other programs. */
  #giveUp(reason: string): void {
    this.#gaveUp = reason;
    this.close();
  }
}

const pathFaults = new Set<string | undefined>(["ENOENT", "ENOTDIR", "EACCES", "ELOOP", "ENAMETOOLONG"]);

/** The `statfs` types of file systems that only this kernel writes to. */
const localFileSystems = new Set(
  Object.values({
    bcachefs: 0xca451a4e,
    btrfs: 0x9123683e,
    ecryptfs: 0xf15f,
    exfat: 0x2011bab0,
    ext: 0xef53,
    f2fs: 0xf2f52010,
    fat: 0x4d44,
    jfs: 0x3153464a,
    ntfs3: 0x7366746e,
    overlay: 0x794c7630,
    ramfs: 0x858458f6,
    tmpfs: 0x01021994,
    xfs: 0x58465342,
    zfs: 0x2fc12fc1,
  }),
);

function reasonOf(error: unknown): string {
  switch (systemCode(error)) {
    case "ENOSPC":
      return "the system has no watches left (raise fs.inotify.max_user_watches)";
    case "EMFILE":
      return "the system has no watchers left (raise fs.inotify.max_user_instances)";
    default:
      return `watching failed (${messageOf(error)})`;
  }
}
