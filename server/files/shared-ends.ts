/** How many items two lists share at their start, and how many of the rest at their end. */
export function sharedEnds<Item>(
  one: readonly Item[],
  other: readonly Item[],
  same: (a: Item | undefined, b: Item | undefined) => boolean = Object.is,
): { head: number; tail: number } {
  const shortest = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shortest && same(one[head], other[head])) head++;
  while (head + tail < shortest && same(one.at(-1 - tail), other.at(-1 - tail))) tail++;
  return { head, tail };
}
