import type { Environment } from "../command.ts";
import { findBubblewrap } from "./bubblewrap.ts";
import type { Confinement } from "./confinement.ts";
import { findSeatbelt } from "./seatbelt.ts";
import { unconfined } from "./unconfined.ts";

/**
 * Finds this machine's confinement by trying it: containers and hardened kernels have the program and forbid
 * its use. The trial makes and removes `directory`, which must be on the file system of the scratch files.
 */
export async function findConfinement(env: Environment, directory: string): Promise<Confinement> {
  if (process.platform === "linux") return findBubblewrap(env, directory);
  if (process.platform === "darwin") return findSeatbelt(directory);
  return unconfined("this system offers none", "Open the folder in WSL, with bubblewrap installed there.");
}
