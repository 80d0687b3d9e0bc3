import { runLoop, type Turn } from "../../agent/loop.ts";
import { fetchOf } from "../../agent/network.ts";
import { filesNotice, notesNotice } from "../../agent/notices.ts";
import { instructionNotices } from "../../agent/project-instructions.ts";
import { connect } from "../../agent/providers/connect.ts";
import { withRetries } from "../../agent/providers/retry.ts";
import { secretsOf, withoutSecrets } from "../../agent/secrets.ts";
import { differences } from "../../files/differences.ts";
import { fileChanges } from "../../files/trees.ts";
import { findThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure, toErrorValue } from "../../protocol/errors.ts";
import type { TurnResult } from "../../protocol/operations/turns.ts";
import type { CaptureRecord, TurnOutcome } from "../../protocol/records.ts";
import type { TurnView } from "../../protocol/turn-view.ts";
import { promptLabel } from "../../turns/messages.ts";
import { Attendant } from "../../turns/turn-client.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { AgentForks } from "./agent-forks.ts";
import { fewNotes } from "./agent-notes.ts";
import { beginTurn, type TurnRequest } from "./begin-turn.ts";
import { cancellable } from "./cancel.ts";
import { LiveTurn } from "./live-turn.ts";
import { askEditor } from "./models.ts";
import { recordingOf } from "./stubs.ts";
import { surroundingsOf, type TurnParts } from "./surroundings.ts";
import { untoldChanges } from "./untold-changes.ts";

/** Runs one turn to its last capture. A turn that failed is thrown, once all that it did is recorded. */
export function runTurn(outer: Context, request: TurnRequest): Promise<TurnResult> {
  const { workspace } = outer;
  return cancellable(outer, findThread(workspace.history, request.thread).id, async (context, cancel) => {
    const attendant = new Attendant(context);
    const open = await beginTurn(context, request, cancel);
    const { running, site, thread } = open;
    const live = new LiveTurn(context, open);
    const forks = new AgentForks(workspace, thread, running.author);
    let outcome: TurnOutcome = { status: "interrupted" };
    try {
      outcome = await converse(context, { ...open, live, attendant, forks, approve: request.approve });
      // Whatever changed since the last batch is the person's, and no part of the turn's own capture.
      await site.settle();
      const label = promptLabel(`${open.prompt.retry ? "Tried again: " : ""}${open.prompt.text}`);
      const capture = await site.capture({ kind: "turn", author: running.author, label, outcome });
      const result = resultOf(workspace, thread, live.view, capture);
      return { ...result, stubs: (await recordingOf(workspace, thread))?.report() };
    } finally {
      await site.sandbox.release().finally(() => {
        workspace.turns.remove(running);
        live.emit({ type: "ended", capture: thread.tip ?? "", outcome });
      });
    }
  });
}

async function converse(context: Context, turn: TurnParts): Promise<TurnOutcome> {
  try {
    await runLoop(await forTheLoop(context, turn));
    return { status: "completed" };
  } catch (error) {
    if (context.signal.aborted) {
      await turn.live.keepStreamedText();
      return { status: "cancelled" };
    }
    const failure = withoutSecrets(toErrorValue(error), secretsOf(context.client.access));
    if (failure.code === "internal") console.error("A turn failed:", failure.message);
    return { status: "failed", error: failure };
  }
}

function resultOf(
  { history, objects }: Workspace,
  thread: Thread,
  view: TurnView,
  end: CaptureRecord,
): TurnResult {
  const { status, error } = end.outcome ?? {};
  if (error) throw new Failure(error.code, error.message, error.hint);
  const { changes } = differences(objects, history.capture(view.before), end);
  return {
    status: status === "completed" ? status : "cancelled",
    thread: thread.name,
    turn: view.id,
    capture: end.id,
    text: view.items.filter((item) => item.kind === "answer").findLast(({ text }) => text !== "")?.text ?? "",
    usage: view.usage,
    changes: fileChanges(changes),
  };
}

async function forTheLoop(context: Context, turn: TurnParts): Promise<Turn> {
  const { workspace, signal } = context;
  const { attendant, configuration, endpoint, forks, live, messages, running, site, thread } = turn;
  const surroundings = await surroundingsOf(context, turn);
  const model = connect(
    { ...endpoint, fetch: fetchOf(context.client.access) },
    askEditor(context, attendant),
  );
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
        ...(await instructionNotices(surroundings.sandbox, messages)),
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
