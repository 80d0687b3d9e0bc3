import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_DIRECTORY } from "./durable.ts";

/** Where damaged bytes go instead of being deleted, in case a person can make something of them. */
export function setAsideDirectory(store: string): string {
  return join(store, "damaged");
}

export function setAsidePath(store: string, name: string): string {
  const directory = setAsideDirectory(store);
  mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY });
  return join(directory, `${Date.now()}-${name}`);
}
