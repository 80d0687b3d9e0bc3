/** `git fsck --strict` must pass on the store, so what it would refuse is left out of every tree. */
import type { SkipReason } from "../protocol/snapshot.ts";

export type EntryKind = "file" | "link" | "folder" | "special";

/** Why no tree may hold this name for this kind of entry, if that is so. */
export function nameRefusal(name: string, kind: EntryKind): SkipReason | undefined {
  if (PLAIN_NAME.test(name)) return undefined;
  if (versionControl.has(name)) return "repository";
  if (name === "" || name === "." || name === "..") return "refused_name";
  if (process.platform === "win32" && /[\\:]/.test(name)) return "refused_name";
  const refused =
    canMean(name, GIT) ||
    (kind !== "file" && canMean(name, GITMODULES)) ||
    (kind === "folder" && canMean(name, GITATTRIBUTES));
  return refused ? "refused_name" : undefined;
}

/** Git checks the contents of two files as well. */
export function hasCheckedContents(name: string): boolean {
  return !PLAIN_NAME.test(name) && (canMean(name, GITMODULES) || canMean(name, GITATTRIBUTES));
}

export function contentsRefused(name: string, bytes: Buffer): boolean {
  if (canMean(name, GITMODULES)) return bytes.toString("latin1").split("\n").some(isUnsafeSubmoduleLine);
  if (!canMean(name, GITATTRIBUTES)) return false;
  const lines = bytes.toString("latin1").split("\n");
  return bytes.length > ATTRIBUTES_MAX_BYTES || lines.some((line) => line.length >= ATTRIBUTES_MAX_LINE);
}

/** Nearly all names are like this, and none that git refuses. */
const PLAIN_NAME = /^\w[\w.+,-]*$/;
const versionControl = new Set([".git", ".hg", ".jj", ".svn"]);

// Each name with the short forms that NTFS gives it. NTFS also drops last dots and spaces, and a stream's name.
const GIT = /(^|\\)(\.git|git~1)[. ]*($|[:\\])/i;
const GITMODULES =
  /(^|\\)(\.gitmodules|gitmod~[1-4]|(?=[^. :]{8}([. :]|$))(g|gi|gi7|gi7e|gi7eb|gi7eba)?~[1-9]\d*)[. ]*($|:)/i;
const GITATTRIBUTES =
  /^(\.gitattributes|gitatt~[1-4]|(?=[^. :]{8}([. :]|$))(g|gi|gi7|gi7d|gi7d2|gi7d29)?~[1-9]\d*)[. ]*($|:)/i;
const INVISIBLE_ON_HFS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

const ATTRIBUTES_MAX_BYTES = 100 * 1024 * 1024;
const ATTRIBUTES_MAX_LINE = 2048;

function canMean(name: string, special: RegExp): boolean {
  // Git's reading of an HFS+ name ends at the first byte that is not UTF-8.
  return (
    special.test(name) || special.test(name.replace(INVISIBLE_ON_HFS, "").replace(/[\udc80-\udcff].*/su, ""))
  );
}

function isUnsafeSubmoduleLine(line: string): boolean {
  const name = /^\s*\[submodule\s+"(.*)"\]/i.exec(line)?.[1];
  if (name !== undefined && /^$|(^|[/\\])\.\.($|[/\\])/.test(name)) return true;
  const [, key, value = ""] = /(?:^|\])\s*(url|path|update)\s*=\s*"?(.*)/i.exec(line) ?? [];
  switch (key?.toLowerCase()) {
    case "url":
      return /^-|%0a|\\n|^(\.\.?[/\\])*\.\.[/\\](\.[/\\])*[:/]|^(https?|ftps?):(\/\/([^/]*@)?([/?#"]|\s*$)|:(?!\w+:\/\/))/i.test(
        value,
      );
    case "path":
      return value.startsWith("-");
    case "update":
      return value.startsWith("!");
    default:
      return false;
  }
}
