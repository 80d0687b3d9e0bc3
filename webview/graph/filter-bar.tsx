import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { GraphState } from "../../server/protocol/panels/graph.ts";
import { authorName, count } from "../../server/protocol/phrases.ts";
import { Button, Icon, IconButton } from "../page/controls.tsx";
import { extension } from "./extension.ts";
import { type Filter, isSearching } from "./rows.ts";

interface FilterBarProps {
  state: GraphState;
  filter: Filter;
  setFilter: (filter: Filter) => void;
  /** How many captures pass. */
  shown: number;
  showPosition: () => void;
}

export function FilterBar({
  state: { captures, file, position },
  filter,
  setFilter,
  shown,
  showPosition,
}: FilterBarProps): VNode {
  const authors = useMemo(
    () => [...new Set(captures.map(({ author }) => authorName(author)))].sort(),
    [captures],
  );
  const toggle = (key: "steps" | "abandoned", title: string, hint: string): VNode => (
    <button
      type="button"
      class="toggle"
      title={hint}
      aria-pressed={filter[key]}
      onClick={() => setFilter({ ...filter, [key]: !filter[key] })}
    >
      {title}
    </button>
  );
  return (
    <header class="bar">
      <input
        class="field words-filter"
        type="text"
        aria-label="Filter by text"
        placeholder="Filter by prompt, thread or id"
        value={filter.text}
        onInput={({ currentTarget }) => setFilter({ ...filter, text: currentTarget.value })}
        onKeyDown={({ key }) => key === "Escape" && setFilter({ ...filter, text: "" })}
      />
      <select
        class="field"
        aria-label="Filter by author"
        value={filter.author}
        onChange={({ currentTarget }) => setFilter({ ...filter, author: currentTarget.value })}
      >
        <option value="">Any author</option>
        {authors.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      {file ? (
        <span class="tag file-filter" title={file.path}>
          <Icon name="file" />
          <span class="clipped">{file.path}</span>
          <IconButton
            icon="close"
            title="Stop Filtering by File"
            run={() => extension.act("filterByFile", {})}
          />
        </span>
      ) : (
        <Button
          icon="filter"
          title="File…"
          hint="Show only the captures that changed a file"
          run={() => extension.act("pickFile", {})}
        />
      )}
      {toggle("steps", "Steps", "Show the captures inside turns")}
      {toggle("abandoned", "Abandoned", "Show dropped threads")}
      <span class="spacer" />
      <span class="muted tally" role="status">
        {count(shown, isSearching(filter, file) ? "result" : "capture")}
      </span>
      <IconButton
        icon="target"
        title="Show Where the Folder Is"
        disabled={position === null}
        run={showPosition}
      />
    </header>
  );
}
