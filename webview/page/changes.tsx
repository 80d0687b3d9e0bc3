import type { VNode } from "preact";
import type { SymbolChange } from "../../server/protocol/notes.ts";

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
