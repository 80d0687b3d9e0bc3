export interface MatrixRow<Item> {
  key: string;
  /** The first column's item that has this key. */
  sample: Item;
  /** One for each column; undefined where that column has none. */
  cells: (Item | undefined)[];
}

/** Lines up the items of several lists by their keys, in order of those keys. */
export function matrixOf<Item>(columns: Item[][], keyOf: (item: Item) => string): MatrixRow<Item>[] {
  const rows = new Map<string, MatrixRow<Item>>();
  columns.forEach((items, column) => {
    for (const item of items) {
      const key = keyOf(item);
      const row = rows.get(key) ?? { key, sample: item, cells: columns.map(() => undefined) };
      row.cells[column] = item;
      rows.set(key, row);
    }
  });
  return [...rows.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
}
