import type { Stubs } from "../../agent/tool-environment.ts";
import { eventsBetween } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { StubReport } from "../../protocol/comparison.ts";
import type { ToolBody } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Parsed } from "../../protocol/table.ts";
import { Recording } from "../../sandbox/recording.ts";
import { readMessages } from "../../turns/messages.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** What answers the external operations of a stub thread's next turn. Undefined on any other thread. */
export async function stubsFor(workspace: Workspace, thread: Thread): Promise<Stubs | undefined> {
  const recording = await recordingOf(workspace, thread);
  return recording && { answer: async (call) => recording.answer(call) };
}

export async function stubs({ workspace }: Context, params: Parsed<"stubs">): Promise<StubReport> {
  const thread = findThread(workspace.history, params.thread);
  const recording = await recordingOf(workspace, thread);
  if (recording) return recording.report();
  throw new Failure(
    "invalid_argument",
    `"${thread.name}" is not a stub thread.`,
    "Name one that was made with `forkpoint fork --mode stub`.",
  );
}

export async function recordingOf(workspace: Workspace, thread: Thread): Promise<Recording | undefined> {
  const { stub } = thread.settings;
  if (!stub) return undefined;
  const replayed = await toolMessages(workspace, stub.from, thread.head);
  const used = [...replayed.values()].flatMap((body) => body.stub ?? []);
  return new Recording(await toolMessages(workspace, stub.from, stub.to), used);
}

async function toolMessages(
  workspace: Workspace,
  from: string,
  to: string | null,
): Promise<Map<string, ToolBody>> {
  const calls = eventsBetween(workspace.history, from, to).filter(({ kind }) => kind === "tool");
  const messages = await readMessages(workspace, calls);
  return new Map(messages.flatMap(({ id, kind, body }) => (kind === "tool" ? [[id, body]] : [])));
}
