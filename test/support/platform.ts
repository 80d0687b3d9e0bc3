import { test } from "vitest";

export const isLinux = process.platform === "linux";
export const isWindows = process.platform === "win32";
export const isUnix = !isWindows;

/** Needs /proc, inotify, bubblewrap, mounts, GNU flags, names that are not UTF-8 or a case-sensitive disk. */
export const linuxTest = test.runIf(isLinux);

/** Needs `sh` and its commands, file modes, symbolic links, FIFOs, signals or names that Windows forbids. */
export const unixTest = test.runIf(isUnix);
