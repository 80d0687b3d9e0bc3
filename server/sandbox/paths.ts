import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import { isWithin } from "../protocol/containment.ts";
import type { Environment } from "./command.ts";

/** Undefined when nothing can be reached at `path`. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Whether the folder that would hold `path` exists, and is reached through no link. */
export function hasRealParent(path: string): boolean {
  return realPath(dirname(path)) === dirname(path);
}

/** The real paths of those that exist, each once, without any that lies under another. */
export function outermost(paths: readonly (string | undefined)[]): string[] {
  const real = [
    ...new Set(paths.flatMap((path) => (path && isAbsolute(path) ? (realPath(path) ?? []) : []))),
  ];
  return real.filter((path) => !real.some((other) => other !== path && isWithin(other, path)));
}

export function userHome(env: Environment): string {
  return env[process.platform === "win32" ? "USERPROFILE" : "HOME"] || homedir();
}

/** Finds a folder's path in a text, alone or with more after it. */
export function pathPattern(folder: string): RegExp {
  return new RegExp(`${folder.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?=$|[/\\\\:;"'\\r\\n])`, "g");
}
