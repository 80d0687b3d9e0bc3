/** Runs `work` one at a time. All the calls made during one run share the single run that follows it. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    next = running.then(() => {
      next = undefined;
      return work();
    });
    // The caller hears of a failure; the next run goes ahead regardless.
    running = next.catch(() => undefined);
    return next;
  };
}
