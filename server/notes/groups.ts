export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function append<Item, Key>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** The `count` keys with the highest scores, best first. Equal ones keep their order. */
export function highest<Key>(scores: Iterable<[Key, number]>, count: number): Key[] {
  return [...scores]
    .sort(([, a], [, b]) => b - a)
    .slice(0, count)
    .map(([key]) => key);
}
