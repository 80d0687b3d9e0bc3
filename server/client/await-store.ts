import { unwatchFile, watchFile } from "node:fs";
import { forkpointHome, storeDirectory } from "../store/location.ts";
import { realFolder } from "./locate.ts";

const POLL_MS = 250;

/** Calls `listener` once another client has made the folder's store, unless the returned function is called first. */
export function awaitStore(folder: string, listener: () => void): () => void {
  const directory = storeDirectory(forkpointHome(process.env), realFolder(folder));
  const stop = (): void => unwatchFile(directory, check);
  const check = (stats: { isDirectory(): boolean }): void => {
    if (!stats.isDirectory()) return;
    stop();
    listener();
  };
  // Unlike a watcher, this works on a path that is not there yet, and costs one `stat` off the main thread.
  watchFile(directory, { interval: POLL_MS, persistent: false }, check);
  return stop;
}
