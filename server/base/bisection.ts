/** Searches that ask as few questions as they can, since each answer costs a run of a command. */

export type Judgement = "good" | "bad" | "skip";

/**
 * Narrows down where a list turns from good to bad, given one index of each. The two that it returns are
 * neighbours, unless all between them were skipped.
 */
export async function findBoundary(
  range: { good: number; bad: number },
  judge: (index: number) => Promise<Judgement>,
): Promise<{ good: number; bad: number }> {
  const found = { ...range };
  const skipped = new Set<number>();
  for (;;) {
    const { good, bad } = found;
    const open = Array.from({ length: bad - good - 1 }, (_, at) => good + 1 + at).filter(
      (at) => !skipped.has(at),
    );
    const middle = open[open.length >> 1];
    if (middle === undefined) return found;
    const judgement = await judge(middle);
    if (judgement === "skip") skipped.add(middle);
    else found[judgement] = middle;
  }
}

/** Some of `items` for which `holds` is still true, with none to spare. It has to be true for all, and false for none. */
export async function fewest<Item>(
  items: Item[],
  holds: (some: Item[]) => Promise<boolean>,
  given: Item[] = [],
): Promise<Item[]> {
  if (items.length <= 1) return items;
  const [first, second] = [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
  for (const half of [first, second]) if (await holds([...given, ...half])) return fewest(half, holds, given);
  const ofSecond = await fewest(second, holds, [...given, ...first]);
  return [...(await fewest(first, holds, [...given, ...ofSecond])), ...ofSecond];
}
