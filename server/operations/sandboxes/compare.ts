import { diffLines } from "diff";
import { diffTrees } from "../../files/trees.ts";
import type { History } from "../../history/history.ts";
import { commonAncestor, eventsBetween, timelineOf } from "../../history/lineage.ts";
import { findThread, tipOf } from "../../history/lookup.ts";
import { outsideAgentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import { symbolChanges } from "../../notes/symbol-changes.ts";
import type { ComparedThread, ComparedTurn, Comparison } from "../../protocol/comparison.ts";
import { Failure } from "../../protocol/errors.ts";
import { agentTitle } from "../../protocol/hosted-agents.ts";
import type { CaptureRecord, EventRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { readBodies } from "../../turns/messages.ts";
import { usageOf } from "../../turns/views.ts";
import { latestCheck } from "../../workspace/checks.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture, describeThread } from "../../workspace/describe.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type OwnWork, workBetween } from "../captures/own-work.ts";
import { recordingOf } from "../turns/stubs.ts";

/** Past this many edits in one file, it counts as rewritten: the exact figure would take too long. */
const MAX_EDITS = 2_000;

export function compare(
  { workspace }: Context,
  { threads: names = [] }: Parsed<"compare">,
): Promise<Comparison> {
  const { history } = workspace;
  const threads =
    names.length > 0 ? [...new Set(names.map((name) => findThread(history, name)))] : lastWays(history);
  if (threads.length >= 2) return compareThreads(workspace, threads);
  throw new Failure(
    "invalid_argument",
    "A comparison needs two or more different threads.",
    "Name them, as `forkpoint threads --all` lists them.",
  );
}

export async function compareThreads(workspace: Workspace, threads: Thread[]): Promise<Comparison> {
  const { history } = workspace;
  const tips: (CaptureRecord | undefined)[] = threads.map((thread) => tipOf(history, thread));
  const base = tips.reduce((first, second) => commonAncestor(history, first, second));
  // A thread from elsewhere shares no capture with others, so each is then taken from its own start.
  const starts = threads.map(
    (thread) => base ?? history.capture(thread.base) ?? history.captures[0] ?? tipOf(history, thread),
  );
  const compared: ComparedThread[] = [];
  for (const [at, thread] of threads.entries()) {
    const [start, to] = [starts[at] as CaptureRecord, tipOf(history, thread).id];
    const described = await describeSince(workspace, start, thread);
    const isApart = !base && described.spans.length === 0;
    compared.push(
      isApart
        ? { ...described, spans: described.files.map(({ path }) => ({ path, from: start.id, to })) }
        : described,
    );
  }
  return { base: describeCapture(history, starts[0] as CaptureRecord), threads: compared };
}

function lastWays(history: History): Thread[] {
  const attempt = history.threads().findLast(({ settings }) => settings.attempt)?.settings.attempt;
  return attempt === undefined
    ? []
    : history.threads().filter(({ settings }) => settings.attempt === attempt);
}

async function describeSince(
  workspace: Workspace,
  base: CaptureRecord,
  thread: Thread,
): Promise<ComparedThread> {
  const { history } = workspace;
  const { sources, lineage } = workspace.notes;
  const work = await workBetween(workspace, base, tipOf(history, thread));
  return {
    thread: describeThread(workspace, thread),
    ...(await agentOf(workspace, thread)),
    ...(await summarizeTurns(workspace, eventsBetween(history, base.id, thread.head).slice(1))),
    files: work.files,
    lines: await countLines(workspace, work),
    symbols: await symbolChanges(
      sources,
      await lineage.step(work.before, work.after).changesSince(work.before),
    ),
    spans: work.spans,
    leftOut: await workspace.scratch.layers.listed(thread.id),
    check: await latestCheck(workspace, tipOf(history, thread)),
    attempt: workspace.attempts.status(thread.id),
    stubs: (await recordingOf(workspace, thread))?.report(),
  };
}

async function countLines({ objects }: Workspace, work: OwnWork): Promise<ComparedThread["lines"]> {
  const read = async (id: ObjectId | undefined): Promise<string> =>
    id ? (await objects.readBlob(id)).toString("latin1") : "";
  const count = (text: string): number => text.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0;
  const lines = { added: 0, removed: 0 };
  for (const change of await diffTrees(objects, work.before, work.after)) {
    const [before, after] = [await read(change.before?.id), await read(change.after?.id)];
    if (before.includes("\0") || after.includes("\0")) continue;
    const parts = (before && after && diffLines(before, after, { maxEditLength: MAX_EDITS })) || [
      { added: false, removed: true, count: count(before) },
      { added: true, removed: false, count: count(after) },
    ];
    for (const part of parts)
      if (part.added || part.removed) lines[part.added ? "added" : "removed"] += part.count;
  }
  return lines;
}

/** The turns among some events of one line, with their tokens and their time. */
async function summarizeTurns(
  workspace: Workspace,
  events: EventRecord[],
): Promise<Pick<ComparedThread, "turns" | "usage" | "durationMs">> {
  const byTurn = new Map<string, EventRecord[]>();
  for (const event of events)
    if (event.turn) byTurn.set(event.turn, [...(byTurn.get(event.turn) ?? []), event]);

  const turns: ComparedTurn[] = [];
  let durationMs = 0;
  for (const [id, own] of byTurn) {
    const closing = own.find((event): event is CaptureRecord => event.kind === "turn");
    const prompt = (await readBodies(workspace, own, "prompt"))[0]?.text ?? closing?.label ?? "";
    const answer =
      (await readBodies(workspace, own, "answer")).findLast(({ text }) => text.trim())?.text ?? "";
    turns.push({ id, prompt, answer, outcome: closing?.outcome });
    // An interrupted turn is closed by the next host, which may start days later.
    const last = own.at(closing?.outcome?.status === "interrupted" ? -2 : -1);
    durationMs += Math.max(0, (last?.time ?? 0) - (own[0]?.time ?? 0));
  }
  return { turns, usage: usageOf(events), durationMs };
}

/** The model and the instructions that a thread runs with, or will. */
async function agentOf(
  workspace: Workspace,
  thread: Thread,
): Promise<Pick<ComparedThread, "agent" | "model" | "instructions">> {
  const pinned = (await readBodies(workspace, timelineOf(workspace.history, thread), "configuration")).at(-1);
  const { model, instructions } = thread.turns === 0 ? thread.settings : {};
  const recorded = thread.agent?.type === "agent" ? thread.agent.model : undefined;
  const outside = outsideAgentOf(workspace.history, thread);
  if (outside) return { agent: agentTitle(outside.name), model: recorded };
  return { model: model ?? recorded ?? pinned?.model, instructions: instructions ?? pinned?.instructions };
}
