/** Picks the watcher that suits the system and the disk. */
import { statfsSync } from "node:fs";
import { homedir } from "node:os";
import { ifPresent } from "../store/durable.ts";
import { InotifyWatcher } from "./inotify.ts";
import type { Watcher } from "./watcher.ts";
import { WatchmanWatcher } from "./watchman.ts";

export type WatchMode = "auto" | "scan" | "watchman";

export function openWatcher(root: string, mode: WatchMode = "auto", env = process.env): Watcher {
  if (mode === "scan") return noWatcher("FORKPOINT_WATCH is set to scan");
  if (mode === "auto" && process.platform === "linux") return new InotifyWatcher(root);
  // A network's other machines raise no events here, and these systems do not name their file systems to us.
  const isUsual = (): boolean =>
    !root.startsWith("\\\\") && statfsSync(root).type === statfsSync(homedir()).type;
  return mode === "watchman" || ifPresent(isUsual)
    ? new WatchmanWatcher(root, env)
    : noWatcher(
        "the files are on another kind of disk than your home folder, which may not report every change",
      );
}

function noWatcher(reason: string): Watcher {
  const nothing = (): void => undefined;
  return {
    onChange: nothing,
    status: () => ({ mode: "scan", reason }),
    watch: nothing,
    unwatch: nothing,
    takeTouched: () => Promise.resolve({ paths: new Set(), complete: false }),
    close: nothing,
  };
}
