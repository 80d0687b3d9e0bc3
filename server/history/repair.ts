import { shortId } from "../protocol/phrases.ts";
import type { LogRecord } from "../protocol/records.ts";
import type { History } from "./history.ts";
import type { ThreadStart } from "./thread.ts";

/**
 * Folds a record of the local log. There a record follows all that it names, so what is missing was lost to
 * damage, and waiting for it would hide the work that came after. The log itself is not changed.
 *
 * - A lost thread gets a placeholder named `recovered-ID`.
 * - An event whose parent is lost is joined to what is left of its thread.
 *
 * Records from elsewhere can have gaps without any damage, and go to `History.apply` instead.
 */
export function repairAndApply(history: History, record: LogRecord): void {
  if ("thread" in record && record.thread !== null && !history.thread(record.thread)) {
    const base = "parent" in record ? record.parent : null;
    history.apply(placeholderThread(record.thread, "time" in record ? record.time : 0, base));
  }
  const isEvent = record.type === "capture" || record.type === "message";
  const lostParent = isEvent && record.parent !== null && !history.event(record.parent);
  history.apply(lostParent ? { ...record, parent: history.thread(record.thread)?.head ?? null } : record);
}

function placeholderThread(id: string, time: number, base: string | null): ThreadStart {
  return {
    type: "thread",
    placeholder: true,
    id,
    name: `recovered-${shortId(id)}`,
    time,
    author: { type: "person" },
    base,
    root: null,
    parent: null,
    settings: {},
  };
}
