import { timelineOf } from "../../history/lineage.ts";
import type { Thread } from "../../history/thread.ts";
import type { ComparedThread, ComparedTurn } from "../../protocol/comparison.ts";
import type { CaptureRecord, EventRecord } from "../../protocol/records.ts";
import { readBodies } from "../../turns/messages.ts";
import { usageOf } from "../../turns/views.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The turns among some events of one line, with their tokens and their time. */
export async function summarizeTurns(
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
export async function agentOf(
  workspace: Workspace,
  thread: Thread,
): Promise<Pick<ComparedThread, "model" | "instructions">> {
  const pinned = (await readBodies(workspace, timelineOf(workspace.history, thread), "configuration")).at(-1);
  const { model, instructions } = thread.turns === 0 ? thread.settings : {};
  const recorded = thread.agent?.type === "agent" ? thread.agent.model : undefined;
  return { model: model ?? recorded ?? pinned?.model, instructions: instructions ?? pinned?.instructions };
}
