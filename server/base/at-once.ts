/** Works through `items` in order, `limit` at a time. A failure is thrown only when all work has ended. */
export async function atOnce<Item, Value>(
  limit: number,
  items: readonly Item[],
  work: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const values: Value[] = [];
  const waiting = items.entries();
  const workers = Array.from({ length: limit }, async () => {
    for (const [index, item] of waiting) values[index] = await work(item);
  });
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return values;
}
