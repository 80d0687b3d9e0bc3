/** This file, `attach.ts` and `bare-request.ts` load no package, so that a hook starts fast. */
import { realpathSync, statSync, unwatchFile, watchFile } from "node:fs";
import { resolve } from "node:path";
import { Failure, messageOf, systemCode } from "../protocol/errors.ts";
import { findWorkspace, forkpointHome, hasStore, storeDirectory } from "../store/location.ts";

/** The real path of a folder that is to be a workspace. */
export function realFolder(folder: string): string {
  const hint = "Name a folder that exists.";
  try {
    const real = realpathSync.native(resolve(folder));
    if (statSync(real).isDirectory()) return real;
  } catch (error) {
    if (systemCode(error) === "ENOENT")
      throw new Failure("not_found", `There is no folder "${folder}".`, hint);
    throw new Failure("invalid_argument", `"${folder}" cannot be opened: ${messageOf(error)}`, hint);
  }
  throw new Failure("invalid_argument", `"${folder}" is not a folder.`, hint);
}

/** Whether Forkpoint has been used on a folder. Asking creates nothing. */
export function hasHistory(folder: string, env: NodeJS.ProcessEnv = process.env): boolean {
  try {
    return hasStore(forkpointHome(env), realFolder(folder));
  } catch {
    return false;
  }
}

/** The nearest folder at or above `start` that has a store. `start` itself may be gone. */
export function enclosingWorkspace(start: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  return findWorkspace(forkpointHome(env), start);
}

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
