import { statfsSync } from "node:fs";
import { homedir } from "node:os";
import { ifPresent } from "../store/durable.ts";
import { InotifyWatcher } from "./inotify.ts";
import { WatchmanWatcher } from "./watchman.ts";

/** The ways to hear of changes. None is trusted further than it can prove, and a sweep stands in for each. */

export type WatchMode = "auto" | "scan" | "watchman";

export interface Watching {
  mode: "watch" | "scan";
  /** Why watching cannot be trusted, for people. */
  reason?: string;
}

export interface Touched {
  paths: Set<string>;
  /** Folders whose own stamp or list of entries may have changed. */
  folders?: string[];
  /** False when other paths may have changed as well. */
  complete: boolean;
}

/** Says which paths changed between two snapshots, or that it cannot tell. */
export interface Watcher {
  /** Called for each event, and when events stop being reported. */
  onChange: () => void;
  status(): Watching;
  /** Call it before listing the folder, so that no change falls between the two. */
  watch(folder: string): void;
  unwatch(folder: string): void;
  /** What changed from the last call up to this one. */
  takeTouched(): Promise<Touched>;
  /** It starts again at its next use. */
  close(): void;
}

/** Beyond this a sweep is about as quick, and takes no memory while the host waits. */
export const MAX_TOUCHED = 50_000;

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
