/** The ways to hear of changes. None is trusted further than it can prove, and a sweep stands in for each. */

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
