import type { captureOperations } from "../../protocol/operations/captures.ts";
import type { Handlers } from "../../workspace/context.ts";
import { capture } from "./capture.ts";
import { diff } from "./diff.ts";
import { release } from "./left-out.ts";
import { filesSaved, recover } from "./recover.ts";
import { file, show } from "./show.ts";
import { status } from "./status.ts";
import { forkPoints, graph, timeline } from "./timeline.ts";

/** Making a capture, and looking at those that exist. */
export const captureHandlers: Handlers<typeof captureOperations> = {
  status,
  capture,
  timeline,
  forkPoints,
  graph,
  show,
  diff,
  file,
  recover,
  filesSaved,
  release,
};
