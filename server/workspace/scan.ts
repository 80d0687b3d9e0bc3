import type { Scan } from "../files/directory.ts";
import { settleRewrite } from "./rewrite-folder.ts";
import type { Workspace } from "./workspace.ts";

const PROGRESS_INTERVAL_MS = 200;

/** Reads the folder into the store, and logs nothing. Run it in the folder's queue. */
export async function scanFolder(workspace: Workspace, signal?: AbortSignal): Promise<Scan> {
  await settleRewrite(workspace);
  const title = "Capturing files";
  const started = Date.now();
  let reported = started;
  try {
    return await workspace.directory.snapshot({
      protectedPaths: workspace.history.journal.protectedPaths,
      signal,
      onProgress({ done, total }) {
        if (Date.now() - reported < PROGRESS_INTERVAL_MS) return;
        reported = Date.now();
        workspace.announce("progress", { title, done, total });
      },
    });
  } finally {
    if (reported !== started) workspace.announce("progress", { title, done: 0, finished: true });
  }
}
