import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { SymbolChange } from "../../server/protocol/notes.ts";
import { Button } from "./controls.tsx";

/** The letter that Source Control would give a change. */
export function StatusLetter({ status }: { status: SymbolChange["status"] }): VNode {
  return (
    <span class={`status-letter ${status}`} role="img" aria-label={status} title={status}>
      {{ added: "A", modified: "M", deleted: "D", renamed: "R", moved: "R" }[status]}
    </span>
  );
}

/** A file's name, then its folder. */
export function PathLabel({ path }: { path: string }): VNode {
  const slash = path.lastIndexOf("/");
  return (
    <span class="clipped" title={path}>
      {path.slice(slash + 1)} <span class="muted place">{path.slice(0, Math.max(0, slash))}</span>
    </span>
  );
}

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
