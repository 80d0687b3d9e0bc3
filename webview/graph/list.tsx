import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ago } from "../../server/protocol/phrases.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { runCommand } from "../page/bridge.ts";
import { Menu } from "../page/menu.tsx";
import { useSpareFocus } from "../page/use-spare-focus.ts";
import { actionsOf } from "./actions.ts";
import { layOut } from "./lanes.ts";
import { CaptureRow, ROW_HEIGHT } from "./row.tsx";
import type { Row } from "./rows.ts";
import { useRowsInView } from "./use-rows-in-view.ts";

/** Ids of captures. With `other`, the two are compared. */
export interface Picked {
  selected?: string;
  other?: string;
}

interface ListProps {
  /** Oldest first. They are shown newest first, and "place" counts from the top. */
  rows: Row[];
  threads: ThreadInfo[];
  position: string | null;
  picked: Picked;
  other: Row | undefined;
  pick: (picked: Picked) => void;
}

const COLOURS = 6;

/** The captures with their lanes. Only the rows in view exist. */
export function List({ rows, threads, position, picked, other, pick }: ListProps): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const lanes = useMemo(() => layOut(rows), [rows]);
  const tones = useMemo(() => tonesOf(threads), [threads]);
  const { first, last, page, measure, bringIntoView } = useRowsInView(scroller, rows.length, ROW_HEIGHT);
  const [menu, setMenu] = useState<DOMRect>();
  const rowAt = (place: number): Row | undefined => rows[rows.length - 1 - place];
  const selectedPlace = useMemo(() => placeOf(rows, picked.selected), [rows, picked.selected]);
  const selected = rowAt(selectedPlace);

  useEveryMinute();
  useSpareFocus(scroller);
  useSteadyTop(scroller.current, rows);
  useLayoutEffect(() => selected && bringIntoView(selectedPlace), [picked, selected === undefined]);

  function select(row: Row | undefined, other: string | undefined): void {
    if (row) pick({ selected: row.capture.id, other: other === row.capture.id ? undefined : other });
  }

  function rowUnder({ clientY }: MouseEvent): Row | undefined {
    const top = scroller.current?.firstElementChild?.getBoundingClientRect().top ?? 0;
    return rowAt(Math.floor((clientY - top) / ROW_HEIGHT));
  }

  function onClick(event: MouseEvent): void {
    const adds = event.ctrlKey || event.metaKey || event.shiftKey;
    // A capture that was marked for a comparison waits for this click.
    const marked = picked.other === picked.selected ? picked.other : undefined;
    select(rowUnder(event), adds ? picked.selected : marked);
  }

  function onContextMenu(event: MouseEvent): void {
    event.preventDefault();
    const byKeyboard = event.button !== 2 && !event.ctrlKey;
    const element = document.getElementById(`capture-${picked.selected}`);
    if (!byKeyboard) select(rowUnder(event), undefined);
    setMenu(byKeyboard ? element?.getBoundingClientRect() : new DOMRect(event.clientX, event.clientY));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const steps = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = (steps as Record<string, number>)[event.key];
    if (step !== undefined) {
      const place = Math.max(0, Math.min(rows.length - 1, selectedPlace + step));
      select(rowAt(place), picked.other ?? (event.shiftKey ? picked.selected : undefined));
    } else if (event.key === "Enter" && selected) open(selected);
    else if (event.key === "Escape") pick(picked.other ? { selected: picked.selected } : {});
    else return;
    event.preventDefault();
  }

  function open({ capture: { id, time } }: Row): void {
    if (!other || other.capture.id === id) return runCommand("diff", { capture: id });
    const [from, to] = other.capture.time <= time ? [other.capture.id, id] : [id, other.capture.id];
    runCommand("diffBetween", { from, to });
  }

  const drawn: VNode[] = [];
  for (let place = first; place < last; place++) {
    const row = rowAt(place);
    if (!row) continue;
    const { id } = row.capture;
    const isPicked = id === picked.selected || id === picked.other;
    drawn.push(
      <CaptureRow
        key={id}
        row={row}
        place={place}
        total={rows.length}
        lanes={lanes}
        tones={tones}
        isHere={id === position}
        isPicked={isPicked}
        age={ago(row.capture.time)}
      />,
    );
  }
  return (
    <>
      <div
        ref={scroller}
        class="captures"
        role="listbox"
        tabIndex={0}
        aria-label="Captures"
        aria-multiselectable="true"
        aria-activedescendant={selected && `capture-${selected.capture.id}`}
        onScroll={measure}
        onKeyDown={onKeyDown}
        onContextMenu={onContextMenu}
      >
        <div
          style={{ height: `${rows.length * ROW_HEIGHT}px` }}
          onClick={onClick}
          onDblClick={(event) => runCommand("diff", { capture: rowUnder(event)?.capture.id })}
        >
          {drawn}
        </div>
      </div>
      {menu && selected && (
        <Menu
          title="Capture actions"
          groups={actionsOf(selected, pick).all}
          anchor={menu}
          close={() => setMenu(undefined)}
        />
      )}
    </>
  );
}

/** Draws again now and then, so that "just now" does not stay. */
function useEveryMinute(): void {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 60_000);
    return () => clearInterval(timer);
  }, []);
}

/** New captures come in at the top. Unless that is in view, what the person is reading stays where it is. */
function useSteadyTop(scroller: HTMLElement | null, rows: Row[]): void {
  const before = useRef(rows);
  useLayoutEffect(() => {
    const previous = before.current;
    before.current = rows;
    if (!scroller || scroller.scrollTop === 0) return;
    const was = Math.floor(scroller.scrollTop / ROW_HEIGHT);
    const now = placeOf(rows, previous[previous.length - 1 - was]?.capture.id);
    scroller.scrollTop = now < 0 ? 0 : scroller.scrollTop + (now - was) * ROW_HEIGHT;
  }, [rows]);
}

/** -1 when it has no row. */
function placeOf(rows: Row[], id: string | undefined): number {
  const index = rows.findLastIndex(({ capture }) => capture.id === id);
  return index < 0 ? -1 : rows.length - 1 - index;
}

/** The classes that colour each thread's line. A colour follows from a thread's age, so it never changes. */
function tonesOf(threads: ThreadInfo[]): Map<string, string> {
  return new Map(
    threads.map(({ id, status }, index) => [
      id,
      status === "abandoned" ? "faded" : `tone-${index % COLOURS}`,
    ]),
  );
}
