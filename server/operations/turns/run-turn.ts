import { runLoop, type Turn } from "../../agent/loop.ts";
import { filesNotice, instructionsNotice, notesNotice } from "../../agent/notices.ts";
import { connect } from "../../agent/providers/connect.ts";
import { withRetries } from "../../agent/providers/retry.ts";
import { secretsOf, withoutSecrets } from "../../agent/secrets.ts";
import { diffTrees } from "../../files/trees.ts";
import { findThread } from "../../history/lookup.ts";
import { Failure, toErrorValue } from "../../protocol/errors.ts";
import type { TurnResult } from "../../protocol/operations/turns.ts";
import type { CaptureRecord, TurnOutcome } from "../../protocol/records.ts";
import type { Context } from "../workspace/context.ts";
import { AgentForks } from "./agent-forks.ts";
import { fewNotes } from "./agent-notes.ts";
import { beginTurn, type OpenTurn, type TurnRequest } from "./begin-turn.ts";
import { cancellable } from "./cancel.ts";
import { LiveTurn } from "./live-turn.ts";
import { promptLabel } from "./messages.ts";
import { askEditor } from "./models.ts";
import { surroundingsOf } from "./surroundings.ts";
import { untoldChanges } from "./untold-changes.ts";
import { Attendant } from "./windows.ts";

/** Runs one turn to its last capture. A turn that failed is thrown, once all that it did is recorded. */
export function runTurn(outer: Context, request: TurnRequest): Promise<TurnResult> {
  const { workspace } = outer;
  return cancellable(outer, findThread(workspace.history, request.thread).id, async (context, cancel) => {
    const turn = await beginTurn(context, request, cancel);
    const live = new LiveTurn(context, turn);
    let outcome: TurnOutcome = { status: "interrupted" };
    let capture: CaptureRecord;
    try {
      outcome = await converse(context, turn, live, request);
      await turn.site.settle();
      const label = promptLabel(turn.prompt.text);
      capture = await turn.site.capture({ kind: "turn", author: turn.running.author, label, outcome });
    } finally {
      workspace.turns.remove(turn.running);
      live.emit({ type: "ended", capture: turn.thread.tip ?? "", outcome });
      await turn.site.sandbox.release();
    }
    if (outcome.error) throw new Failure(outcome.error.code, outcome.error.message, outcome.error.hint);
    const { before, items, usage } = live.view;
    const changes = diffTrees(
      workspace.objects,
      workspace.history.capture(before)?.tree ?? null,
      capture.tree,
    );
    return {
      status: outcome.status === "completed" ? "completed" : "cancelled",
      thread: turn.thread.name,
      turn: turn.running.id,
      capture: capture.id,
      text: items.filter((item) => item.kind === "answer").findLast(({ text }) => text !== "")?.text ?? "",
      usage,
      changes: changes.map(({ path, status }) => ({ path, status })),
    };
  });
}

async function converse(
  context: Context,
  turn: OpenTurn,
  live: LiveTurn,
  request: TurnRequest,
): Promise<TurnOutcome> {
  try {
    await runLoop(await forTheLoop(context, turn, live, request));
    return { status: "completed" };
  } catch (error) {
    if (context.signal.aborted) {
      await live.keepStreamedText();
      return { status: "cancelled" };
    }
    const failure = withoutSecrets(toErrorValue(error), secretsOf(context.client.access));
    if (failure.code === "internal") console.error("A turn failed:", failure.message);
    return { status: "failed", error: failure };
  }
}

async function forTheLoop(
  context: Context,
  turn: OpenTurn,
  live: LiveTurn,
  { approve }: TurnRequest,
): Promise<Turn> {
  const { workspace, signal } = context;
  const { configuration, endpoint, messages, running, site, thread } = turn;
  const attendant = new Attendant(context);
  const forks = new AgentForks(workspace, thread, running.author);
  const surroundings = await surroundingsOf(context, { ...turn, live, attendant, forks, approve });
  const model = await connect(endpoint, askEditor(context, attendant));
  return {
    configuration,
    model: withRetries(model, (pause) => live.emit({ type: "pause", pause })),
    contextTokens: endpoint.contextTokens,
    surroundings,
    signal,
    messages: () => messages,
    record: (content, measures) => live.record(content, measures),
    emit: (change) => live.emit(change),
    async catchUp() {
      const notices = [
        await instructionsNotice(surroundings.sandbox, messages),
        notesNotice(await fewNotes(workspace, thread), messages),
        filesNotice(untoldChanges(workspace, thread)),
      ];
      for (const body of notices) if (body) await live.record({ kind: "notice", body });
    },
    async batch(work) {
      await site.handToAgent();
      try {
        await work();
      } finally {
        if (forks.pending) await forks.startAt(await site.capture({ kind: "step", author: running.author }));
        await site.handToPerson();
      }
    },
  };
}
