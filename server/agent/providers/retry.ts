import { setTimeout as sleep } from "node:timers/promises";
import type { Pause } from "../../protocol/turn-view.ts";
import { type Model, ProviderFailure, type Trouble } from "./model.ts";

/** The waits between attempts, unless the provider names its own. */
const WAITS_MS: Partial<Record<Trouble, number[]>> = {
  busy: [1000, 2000, 4000, 8000],
  transient: [250, 1000],
};
const LONGEST_WAIT_MS = 60_000;

/** Asks again after a failure that may pass. Each wait is bounded, announced and cancellable. */
export function withRetries(model: Model, onPause: (pause: Pause | undefined) => void): Model {
  return async (request) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await model(request);
      } catch (error) {
        if (!(error instanceof ProviderFailure)) throw error;
        const waits = WAITS_MS[error.trouble] ?? [];
        const usual = waits[attempt - 1];
        if (usual === undefined) throw error;
        const wait = error.retryAfterMs ?? usual;
        if (wait > LONGEST_WAIT_MS) {
          const hint = `The provider asks for a wait of ${Math.ceil(wait / 60_000)} minutes. Retry after that.`;
          throw new ProviderFailure("fatal", error.message, hint);
        }
        const until = Date.now() + wait;
        onPause({
          type: "retry",
          reason: error.message,
          attempt: attempt + 1,
          attempts: waits.length + 1,
          until,
        });
        await sleep(wait, undefined, { signal: request.signal });
        onPause(undefined);
      }
    }
  };
}
