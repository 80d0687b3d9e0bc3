import { renameSync } from "node:fs";
import { systemCode } from "../protocol/errors.ts";

const PAUSES_MS = process.platform === "win32" ? [10, 20, 40, 80, 160, 320] : [];
const refusals = new Set<string | undefined>(["EACCES", "EBUSY", "EPERM"]);

/** On Windows a virus scanner or an indexer holds a new file for a moment, so a refused step is tried again. */
export function despiteBriefHolds<Value>(step: () => Value): Value {
  for (const pause of PAUSES_MS) {
    try {
      return step();
    } catch (error) {
      if (!refusals.has(systemCode(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  return step();
}

/** Never for a path that someone else may write meanwhile: that has to be looked at again before each try. */
export function renameInStore(from: string, to: string): void {
  despiteBriefHolds(() => renameSync(from, to));
}
