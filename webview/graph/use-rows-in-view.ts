import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

interface RowsInView {
  /** The rows to draw: from `first` up to, but not including, `last`. */
  first: number;
  last: number;
  /** How many rows fit in view. */
  page: number;
  measure: () => void;
  bringIntoView: (row: number) => void;
}

/** Rows drawn beyond each edge, since the browser scrolls a frame ahead of the script. */
const SPARE = 12;

/** Which of many rows of one height are in view. */
export function useRowsInView(
  scroller: RefObject<HTMLElement | null>,
  rows: number,
  rowHeight: number,
): RowsInView {
  const [top, setTop] = useState(0);
  const [page, setPage] = useState(0);

  function measure(): void {
    setTop(Math.floor((scroller.current?.scrollTop ?? 0) / rowHeight));
    setPage(Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight));
  }

  function bringIntoView(row: number): void {
    const element = scroller.current;
    if (!element) return;
    const { scrollTop, clientHeight } = element;
    const y = row * rowHeight;
    const nearest = Math.min(y, Math.max(scrollTop, y + rowHeight - clientHeight));
    // After a long way it is put in the middle, where its surroundings show.
    element.scrollTop = Math.abs(nearest - scrollTop) > clientHeight ? y - clientHeight / 2 : nearest;
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (scroller.current) observer.observe(scroller.current);
    measure();
    return () => observer.disconnect();
  }, []);

  return {
    first: Math.max(0, top - SPARE),
    last: Math.min(rows, top + page + SPARE),
    page,
    measure,
    bringIntoView,
  };
}
