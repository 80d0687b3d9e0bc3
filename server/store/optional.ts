import { systemCode } from "../protocol/errors.ts";

/** The result of a file system call, or undefined if its path is not there. */
export function ifPresent<Value>(call: () => Value): Value | undefined {
  try {
    return call();
  } catch (error) {
    const code = systemCode(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}
