import { attachmentsFor, imagesFor } from "../../agent/attachments.ts";
import { timelineOf } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import { agentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import type { PromptBody } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import { agentTitle, OWN_AGENT } from "../../protocol/hosted-agents.ts";
import type { RunOptions, TurnResult } from "../../protocol/operations/turns.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { ManagedTurn, Runner } from "../../turns/managed-turn.ts";
import { runTurn } from "../../turns/run-turn.ts";
import type { Context } from "../../workspace/context.ts";
import { requireAgent } from "../../workspace/context.ts";
import { constraintsTouchedBy } from "../review/list.ts";
import { builtInRunner, toolFiles } from "./built-in-runner.ts";
import { HostedRunner } from "./hosted-runner.ts";
import { recordingOf } from "./stubs.ts";

interface AgentRequest extends RunOptions {
  thread?: string;
  /** Makes the prompt, once the thread's files are in place. */
  prompt(turn: ManagedTurn): PromptBody | Promise<PromptBody>;
}

export function run(context: Context, params: Parsed<"run">): Promise<TurnResult> {
  return runAgent(context, { ...params, prompt: (turn) => promptFrom(turn, params) });
}

/** Runs a turn with the thread's agent, which is our own or a hosted one. */
export async function runAgent(caller: Context, request: AgentRequest): Promise<TurnResult> {
  let runner: Runner | undefined;
  const { thread, result } = await runTurn(
    { ...caller, request: request.request },
    {
      thread: request.thread,
      async chooseRunner(context, thread) {
        const agent = chooseAgent(context, thread, request.agent);
        runner =
          agent === OWN_AGENT
            ? await builtInRunner(context, thread, request)
            : new HostedRunner(agent, request);
        return runner;
      },
      makePrompt: (turn) => request.prompt(turn),
    },
  );
  const stubs = (await recordingOf(caller.workspace, thread))?.report();
  const constraints = await constraintsTouchedBy(caller.workspace, thread, result.turn);
  return {
    ...result,
    stubs,
    constraints: constraints.length > 0 ? constraints : undefined,
    memory: runner instanceof HostedRunner ? runner.memory : undefined,
  };
}

function chooseAgent(context: Context, thread: Thread, asked: string | undefined): string {
  const own = agentOf(context.workspace.history, thread);
  const agent = asked ?? own.name;
  if (own.pinned && agent !== own.name) {
    throw new Failure(
      "config_pinned",
      `"${thread.name}" is pinned to the agent ${agentTitle(own.name)}.`,
      `To go on with another, fork: \`forkpoint fork --agent ${agent}\`.`,
    );
  }
  requireAgent(context, agent, thread.settings.stub !== undefined);
  return agent;
}

/** The prompt with the files, the selection and the images that go along. */
export async function promptFrom(
  turn: ManagedTurn,
  params: Pick<Parsed<"run">, "prompt" | "files" | "selection" | "images">,
): Promise<PromptBody> {
  const files = toolFiles(turn);
  const attachments = await attachmentsFor(files, params);
  const images = await imagesFor(files, turn.workspace.objects, params);
  return {
    text: params.prompt,
    ...(attachments.length > 0 && { attachments }),
    ...(images.length > 0 && { images }),
  };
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
  return runAgent(context, {
    ...params,
    prompt({ messages }) {
      const prompt = messages.findLast((message) => message.kind === "prompt");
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
