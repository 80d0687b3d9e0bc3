import { attachmentsFor } from "../../agent/attachments.ts";
import { timelineOf } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { TurnResult } from "../../protocol/operations/turns.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { runBuiltInAgent } from "./built-in-runner.ts";

export function run(context: Context, params: Parsed<"run">): Promise<TurnResult> {
  return runBuiltInAgent(context, {
    ...params,
    async prompt(sandbox) {
      const attachments = await attachmentsFor(sandbox, params);
      return { text: params.prompt, ...(attachments.length > 0 && { attachments }) };
    },
  });
}

/** A new turn on the same thread, which sends the conversation as it stands: no call runs again. */
export function retry(context: Context, params: Parsed<"retry">): Promise<TurnResult> {
  const { history } = context.workspace;
  const thread = findThread(history, params.thread);
  const last = timelineOf(history, thread).findLast(({ kind }) => kind === "prompt" || kind === "turn");
  const nothingToRetry = new Failure(
    "invalid_argument",
    `"${thread.name}" has no turn that failed or was stopped.`,
    "Send a prompt with `forkpoint run`, or have the last one answered again with `forkpoint regenerate`.",
  );
  if (!last || (last.type === "capture" && last.outcome?.status === "completed")) throw nothingToRetry;
  return runBuiltInAgent(context, {
    ...params,
    prompt(_sandbox, earlier) {
      const prompt = earlier.findLast((message) => message.kind === "prompt");
      if (!prompt) throw nothingToRetry;
      return { text: prompt.body.text, retry: true };
    },
  });
}

export async function cancel({ workspace }: Context, { thread }: Parsed<"cancel">): Promise<Value<"cancel">> {
  return { cancelled: await workspace.turns.cancel(findThread(workspace.history, thread)) };
}

export function adoptTurns({ workspace, client }: Context): null {
  workspace.clients.addReconnectedWindow(client);
  return null;
}
