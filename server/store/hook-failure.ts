import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ErrorValue } from "../protocol/errors.ts";
import { replaceDurably } from "./durable.ts";

/** A hook must not fail in front of its agent, and may not reach the host, so it leaves word in the store. */
export interface HookFailure extends ErrorValue {
  /** As the hook was told it, which may be no agent's name. */
  agent: string;
  time: number;
}

export function leaveHookFailure(storeDirectory: string, failure: HookFailure): void {
  replaceDurably(fileIn(storeDirectory), JSON.stringify(failure));
}

/** The latest one. */
export function readHookFailure(storeDirectory: string): HookFailure | undefined {
  try {
    return JSON.parse(readFileSync(fileIn(storeDirectory), "utf8")) as HookFailure;
  } catch {
    return undefined;
  }
}

export function clearHookFailure(storeDirectory: string): void {
  rmSync(fileIn(storeDirectory), { force: true });
}

function fileIn(storeDirectory: string): string {
  return join(storeDirectory, "hook-failure.json");
}
