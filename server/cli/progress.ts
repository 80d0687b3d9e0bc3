import type { Workspace } from "../client/library.ts";

const CLEAR_LINE = "\r\x1b[K";

/** Shows the host's long work on one line of a terminal. Returns the function that clears it. */
export function showProgress(workspace: Workspace): () => void {
  const { stderr, env } = process;
  let shown = false;
  const clear = (): void => {
    if (shown) stderr.write(CLEAR_LINE);
    shown = false;
  };
  if (!stderr.isTTY || env.TERM === "dumb") return clear;
  workspace.on("progress", ({ title, done, total, finished }) => {
    if (finished) return clear();
    const count = [done, total].flatMap((number) => number?.toLocaleString("en") ?? []).join(" of ");
    stderr.write(`${CLEAR_LINE}${title}: ${count}`);
    shown = true;
  });
  return clear;
}
