import { Failure } from "../protocol/errors.ts";

/** Whether a read failed on an object that damage took. */
export function isLoss(error: unknown): boolean {
  return error instanceof Failure && error.code === "store_damaged";
}

/** Undefined if the read meets an object that damage took. */
export async function unlessLost<Value>(read: () => Value | Promise<Value>): Promise<Value | undefined> {
  try {
    return await read();
  } catch (error) {
    if (isLoss(error)) return undefined;
    throw error;
  }
}
