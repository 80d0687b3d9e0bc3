import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

let sliceStart = 0;

/** Awaited inside long loops, it lets the host answer other requests in between. */
export async function pace(): Promise<void> {
  if (performance.now() - sliceStart < SLICE_MS) return;
  await setImmediate();
  sliceStart = performance.now();
}
