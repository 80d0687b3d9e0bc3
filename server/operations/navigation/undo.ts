import { tipOf } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Reversed } from "../../protocol/operations/navigation.ts";
import type { GitChoice } from "../../protocol/params.ts";
import type { CaptureRecord, OperationRecord, Reversal, StatusRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../workspace/context.ts";
import { newOperation, newStatus } from "../workspace/new-records.ts";
import { arrival, returnPoint } from "../workspace/position.ts";
import { changeFiles } from "./change-files.ts";
import { depart } from "./departure.ts";
import { takeBack } from "./take-back.ts";
import { travel } from "./travel.ts";

type Direction = "undo" | "redo";

/** A redo reverses an undo just as an undo reverses anything else: by a new entry that can itself be reversed. */
interface Reversing {
  context: Context;
  direction: Direction;
  reversal: Reversal;
  entry(inverse: Reversal): OperationRecord;
}

const UNDONE = "Undone";

export function undo(context: Context, { git }: Parsed<"undo">): Promise<Reversed> {
  return reverseLast(context, "undo", git);
}

export function redo(context: Context, { git }: Parsed<"redo">): Promise<Reversed> {
  return reverseLast(context, "redo", git);
}

function reverseLast(context: Context, direction: Direction, git: GitChoice | undefined): Promise<Reversed> {
  const { history, queue } = context.workspace;
  return queue.run(async () => {
    const last = history.journal.next(direction);
    if (!last?.reversal) {
      throw new Failure(
        "not_found",
        `There is nothing to ${direction}.`,
        "`forkpoint log` lists what was done.",
      );
    }
    const { summary, reversal } = last;
    const entry = (inverse: Reversal): OperationRecord => ({
      ...newOperation(direction, summary, inverse),
      reverses: last.id,
    });
    const reversing = { context, direction, reversal, entry };
    const capture = history.capture(reversal.capture);
    if (reversal.position) return { ...(await goBack(reversing, reversal.position, git)), summary };
    if (capture && capture.kind !== "note") return { ...(await takeBackFiles(reversing, capture)), summary };
    return { ...(await stayPut(reversing)), summary };
  });
}

async function goBack(
  reversing: Reversing,
  position: NonNullable<Reversal["position"]>,
  git: GitChoice | undefined,
): Promise<Arrival> {
  const { context, reversal, entry } = reversing;
  const { workspace } = context;
  const { history } = workspace;
  const departure = await depart(context);
  const thread = history.thread(position.thread) ?? history.current;
  const capture = history.capture(position.capture) ?? tipOf(history, thread);
  const inverse = { position: returnPoint(workspace), statuses: statusesNow(reversing), made: reversal.made };
  return travel(context, departure, { thread, capture, git }, [...statusChanges(reversing), entry(inverse)]);
}

async function takeBackFiles(
  { context, direction, entry }: Reversing,
  capture: CaptureRecord,
): Promise<Arrival> {
  const departure = await depart(context);
  return changeFiles(context, departure, {
    to: await takeBack(context.workspace, departure.scan, [capture]),
    kind: capture.kind,
    label: `${direction === "undo" ? "Undo" : "Redo"} ${entry({}).summary}`,
    entry: (made) => entry({ capture: made.id }),
  });
}

async function stayPut(reversing: Reversing): Promise<Arrival> {
  const { context, reversal, entry } = reversing;
  await context.workspace.record(() => [
    ...statusChanges(reversing),
    entry({ statuses: statusesNow(reversing), made: reversal.made }),
  ]);
  return arrival(context.workspace);
}

function statusChanges({ context, direction, reversal }: Reversing): StatusRecord[] {
  const { history, turns } = context.workspace;
  const { author } = context.client;
  const records = (reversal.statuses ?? []).map(({ thread, status, reason }) =>
    newStatus(thread, author, status, reason),
  );
  const made = history.thread(reversal.made);
  if (!made) return records;
  // A thread that holds work stays in sight, so that an undo never seems to lose any.
  if (direction === "undo" && made.status === "active" && !made.worked && !turns.onThread(made.id)) {
    records.push(newStatus(made.id, author, "abandoned", UNDONE));
  }
  if (direction === "redo" && made.reason === UNDONE) records.push(newStatus(made.id, author, "active"));
  return records;
}

function statusesNow({ context, reversal }: Reversing): Reversal["statuses"] {
  return reversal.statuses?.map((before) => {
    const { status, reason } = context.workspace.history.thread(before.thread) ?? before;
    return { thread: before.thread, status, reason };
  });
}
