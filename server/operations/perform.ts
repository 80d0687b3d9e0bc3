/** The use cases, a folder for each feature. Each folder's `index.ts` lists those that it serves. */

import { Failure, type Result, toErrorValue } from "../protocol/errors.ts";
import { parseParams } from "../protocol/operation.ts";
import { type OperationName, operations } from "../protocol/table.ts";
import type { Context, Handlers } from "../workspace/context.ts";
import { closeInterruptedTurns } from "./agents/hook-events.ts";
import { agentHandlers } from "./agents/index.ts";
import { captureHandlers } from "./captures/index.ts";
import { gitHandlers } from "./git/index.ts";
import { knowledgeHandlers } from "./knowledge/index.ts";
import { navigationHandlers } from "./navigation/index.ts";
import { noteHandlers } from "./notes/index.ts";
import { landNotes } from "./notes/landed-notes.ts";
import { reviewHandlers } from "./review/index.ts";
import { sandboxHandlers } from "./sandboxes/index.ts";
import { sharingHandlers } from "./sharing/index.ts";
import { route } from "./sharing/route.ts";
import { storageHandlers } from "./storage/index.ts";
import { threadHandlers } from "./threads/index.ts";
import { turnHandlers } from "./turns/index.ts";

const handlers: Handlers<typeof operations> = {
  ...captureHandlers,
  ...threadHandlers,
  ...navigationHandlers,
  ...turnHandlers,
  ...reviewHandlers,
  ...noteHandlers,
  ...sandboxHandlers,
  ...knowledgeHandlers,
  ...gitHandlers,
  ...sharingHandlers,
  ...agentHandlers,
  ...storageHandlers,
};

/** These show notes, or hand them to an agent or to another thread. */
const usingNotes = new Set([
  ...Object.keys(noteHandlers),
  "run",
  "fork",
  "newThread",
  "tryWays",
  "review",
  "describe",
]);

/** Checks the parameters, runs the use case, and turns whatever happens into a value. */
export async function perform(
  context: Context,
  name: OperationName,
  sent: unknown,
): Promise<Result<unknown>> {
  const handler = handlers[name] as (context: Context, params: object) => unknown;
  try {
    const params = parseParams(name, operations[name], sent) as Record<string, unknown>;
    await context.workspace.turns.endOverdue().catch((error: unknown) => {
      if (operations[name].effect !== "reads") throw error;
    });
    if (operations[name].effect === "rewrites") await closeInterruptedTurns(context.workspace);
    await context.workspace.gitFollower.catchUp();
    if (usingNotes.has(name)) await landNotes(context);
    return { ok: true, value: await route(context, name, params, handler) };
  } catch (error) {
    if (!(error instanceof Failure) && !context.signal.aborted) console.error(`${name} failed:`, error);
    return { ok: false, error: toErrorValue(error) };
  }
}
