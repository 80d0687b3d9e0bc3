import { setImmediate } from "node:timers/promises";

const SLICE_MS = 5;

/** Awaited at each step of a long loop, it lets the host answer in between, and throws once `signal` is aborted. */
export type Pace = () => Promise<void> | undefined;

export function pacer(signal?: AbortSignal): Pace {
  let deadline = performance.now() + SLICE_MS;
  const pause = async (): Promise<void> => {
    await setImmediate();
    signal?.throwIfAborted();
    deadline = performance.now() + SLICE_MS;
  };
  return () => (performance.now() < deadline ? undefined : pause());
}

/** Shared by loops that nest, where many a short one would never use up a slice of its own. */
export const pace = pacer();

/** `filter` for a long list, or for a test that takes a while. */
export async function filterPaced<Item>(
  items: Iterable<Item>,
  isWanted: (item: Item) => unknown,
): Promise<Item[]> {
  const wanted: Item[] = [];
  for (const item of items) {
    if (isWanted(item)) wanted.push(item);
    const pause = pace();
    if (pause) await pause;
  }
  return wanted;
}
