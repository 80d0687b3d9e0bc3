import type { captureOperations } from "../../protocol/operations/captures.ts";
import type { Handlers } from "../../workspace/context.ts";
import { capture } from "./capture.ts";
import { diff } from "./diff.ts";
import { file } from "./file.ts";
import { forkPoints } from "./fork-points.ts";
import { graph } from "./graph.ts";
import { release } from "./release.ts";
import { show } from "./show.ts";
import { status } from "./status.ts";
import { timeline } from "./timeline.ts";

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
  release,
};
