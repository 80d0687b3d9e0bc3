import { joined, oneLine } from "../../server/protocol/phrases.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";

/** Whether lists show a thread unasked. */
export function isListed({ current, status, folded }: ThreadInfo): boolean {
  return current || (status !== "abandoned" && !folded);
}

/** Why it was dropped, or else what it is about. */
export function threadSummary({ status, reason, title }: ThreadInfo): string {
  if (status === "abandoned") return reason ? `abandoned: ${oneLine(reason)}` : "abandoned";
  return joined(status === "shipped" && "shipped", oneLine(title ?? ""));
}
