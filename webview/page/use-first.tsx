import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./controls.tsx";

/** The start of a list that may be very long, and a button for more while there is any. */
export function useFirst<Item>(items: Item[], first: number): [Item[], ComponentChildren] {
  const [limit, setLimit] = useState(first);
  const rest = items.length - limit;
  const title = `Show More (${rest.toLocaleString("en")} left)`;
  return [
    items.slice(0, limit),
    rest > 0 && <Button look="link" title={title} run={() => setLimit(limit * 5)} />,
  ];
}
