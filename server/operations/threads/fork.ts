import { findTarget, findThread, type Place } from "../../history/lookup.ts";
import type { Forked } from "../../protocol/operations/threads.ts";
import type { ThreadSettings } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import { type Departure, requireFolder, secureWork } from "../navigation/departure.ts";
import { travel } from "../navigation/travel.ts";
import type { Context } from "../workspace/context.ts";
import { newOperation } from "../workspace/new-records.ts";
import { arrival, returnPoint } from "../workspace/position.ts";
import { requireFreeName } from "./naming.ts";
import { forkSource, newFork } from "./new-fork.ts";

export interface ForkRequest extends Parsed<"fork"> {
  alternativeOf?: string;
  attempt?: string;
  /** For the operation log, when the fork is part of something else: `rewind` and `rewind "Add tests"`. */
  logAs?: { name: string; summary: string };
}

export function fork(context: Context, request: ForkRequest): Promise<Forked> {
  const { history, queue } = context.workspace;
  return queue.run(async () => {
    const target = request.from === undefined ? undefined : findTarget(history, request.from);
    const parent = request.parent === undefined ? undefined : findThread(history, request.parent);
    if (request.name !== undefined) requireFreeName(history, request.name);
    if (!inBackground(request)) requireFolder(context);
    const departure = await secureWork(context);
    return branchOff(context, departure, forkSource(history, target, parent), request);
  });
}

function inBackground({ sandbox, mode }: ForkRequest): boolean {
  return sandbox === "scratch" || mode === "stub";
}

async function branchOff(
  context: Context,
  departure: Departure,
  source: Place,
  request: ForkRequest,
): Promise<Forked> {
  const { workspace, client } = context;
  const { name, alternativeOf, model, instructions, knowledge, attempt, git, chatOnly } = request;
  const pinnedAt = request.from === undefined ? Date.now() : undefined;
  const settings: ThreadSettings = { model, instructions, knowledge, attempt, pinnedAt };
  const thread = newFork(workspace.history, source, { author: client.author, name, alternativeOf, settings });
  const made = { id: thread.id, name: thread.name, base: source.capture.id };
  const log = request.logAs ?? { name: "fork", summary: `fork ${thread.name}` };

  if (inBackground(request)) {
    await workspace.record(() => [thread, newOperation(log.name, log.summary, { made: thread.id })]);
    return { ...made, ...arrival(workspace, { saved: departure.saved }) };
  }
  const destination = { thread: { id: thread.id, tip: thread.base }, capture: source.capture, git, chatOnly };
  const entry = newOperation(log.name, log.summary, { position: returnPoint(workspace), made: thread.id });
  return { ...made, ...(await travel(context, departure, destination, [thread, entry])) };
}
