/** The graph page: all captures, in lanes by thread. */
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { GraphState, GraphUpdate } from "../../server/protocol/panels/graph.ts";
import { memory, runCommand } from "../page/bridge.ts";
import { Button, Icon, Loading } from "../page/controls.tsx";
import { NextStepTitles, Problems } from "../page/error-box.tsx";
import { Details } from "./details.tsx";
import { extension } from "./extension.ts";
import { FilterBar } from "./filter-bar.tsx";
import { List, type Picked } from "./list.tsx";
import { type Filter, noFilter, type Row, rowsOf } from "./rows.ts";

const nothing = { captures: [], threads: [], position: null };

export function ThreadGraph(): VNode | null {
  const [state, setState] = useState<GraphState>();
  const [filter, setFilter] = useState(() => memory.read<{ filter: Filter }>().filter ?? noFilter);
  const [picked, pick] = useState<Picked>({});
  const rows = useMemo(() => rowsOf(state ?? nothing, filter), [state, filter]);

  useLayoutEffect(() => memory.write({ filter }), [filter]);
  useLayoutEffect(() => {
    extension.act("ready", {});
    return extension.listen(apply);
  }, []);

  function apply(update: GraphUpdate): void {
    if (update.type === "reveal") return reveal(update.capture);
    const { state: next, known } = update;
    memory.write(next.subject);
    setState((now) => ({ ...next, captures: [...(now?.captures.slice(0, known) ?? []), ...next.captures] }));
  }

  function reveal(capture: string): void {
    setFilter((now) => ({ ...now, text: "", author: "" }));
    pick({ selected: capture });
  }

  function clearFilter(): void {
    setFilter({ ...noFilter, steps: filter.steps });
    extension.act("filterByFile", {});
  }

  function showPosition(): void {
    if (state?.file) extension.act("filterByFile", {});
    if (state?.position) reveal(state.position);
  }

  if (!state) return null;
  const rowOf = (id: string | undefined): Row | undefined =>
    // A capture that was picked stays so, whatever the filter hides.
    id === undefined
      ? undefined
      : (rows.find(({ capture }) => capture.id === id) ??
        (id === picked.other
          ? rowsOf(state, { ...noFilter, steps: true }).find(({ capture }) => capture.id === id)
          : undefined));
  const selected = rowOf(picked.selected);
  return (
    <NextStepTitles value={state.nextSteps}>
      <main class="tab">
        <FilterBar
          state={state}
          filter={filter}
          setFilter={setFilter}
          shown={rows.length}
          showPosition={showPosition}
        />
        <Problems standing={state.problem} />
        {rows.length > 0 ? (
          <div class="panes">
            <List
              rows={rows}
              threads={state.threads}
              position={state.position}
              picked={picked}
              other={rowOf(picked.other)}
              pick={pick}
            />
            {selected && <Details row={selected} other={rowOf(picked.other)} pick={pick} />}
          </div>
        ) : (
          !state.problem && <Empty state={state} clearFilter={clearFilter} />
        )}
      </main>
    </NextStepTitles>
  );
}

function Empty({
  state: { loading, captures },
  clearFilter,
}: {
  state: GraphState;
  clearFilter: () => void;
}): VNode {
  if (captures.length > 0) {
    return (
      <div class="welcome">
        <p class="muted">No capture matches.</p>
        <Button title="Clear Filter" run={clearFilter} />
      </div>
    );
  }
  if (loading) return <Loading />;
  return (
    <div class="welcome">
      <Icon name="git-merge" />
      <h2>Nothing is captured yet</h2>
      <p class="muted">Each turn and each capture will appear here, with a lane for each thread.</p>
      <Button look="primary" title="Capture Now" run={() => runCommand("capture")} />
    </div>
  );
}
