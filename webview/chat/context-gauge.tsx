import type { VNode } from "preact";
import type { ContextUse } from "../../server/protocol/conversation.ts";
import { contextSummary } from "../../server/protocol/phrases.ts";
import { briefTokens } from "../page/figures.ts";

const NEARLY_FULL = 70;

/** How full the model's context is. Without a window there is only a count. */
export function ContextGauge({ context }: { context: ContextUse }): VNode {
  const { used, window } = context;
  const title = contextSummary(context);
  if (window === undefined)
    return (
      <span class="gauge muted" title={title}>
        {briefTokens(used)}
      </span>
    );
  const percent = Math.min(100, Math.round((100 * used) / window));
  return (
    <span
      class={`gauge muted${percent >= NEARLY_FULL ? " nearly-full" : ""}`}
      role="meter"
      aria-label="Context"
      aria-valuenow={percent}
      aria-valuetext={title}
      title={`${title}\nNear the end, the earlier conversation is summarised.`}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" />
        <circle cx="8" cy="8" r="6" pathLength={100} stroke-dasharray={`${percent} 100`} />
      </svg>
      {percent}%
    </span>
  );
}
