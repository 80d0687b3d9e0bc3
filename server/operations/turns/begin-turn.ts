import { secretsOf, withoutSecrets } from "../../agent/secrets.ts";
import type { Sandbox as AgentSandbox } from "../../agent/tool-environment.ts";
import { timelineOf } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { Message, PromptBody } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Author } from "../../protocol/records.ts";
import { appendMessages, type Draft, readMessages } from "../../turns/messages.ts";
import { folderSite, scratchSite, type Site } from "../../turns/turn-files.ts";
import { captureKnowledge } from "../../workspace/capture-folder.ts";
import type { Context } from "../../workspace/context.ts";
import { refreshKnowledge } from "../../workspace/knowledge.ts";
import { isVisiting } from "../../workspace/position.ts";
import { newId } from "../../workspace/records.ts";
import type { RunningTurn } from "../../workspace/running-turns.ts";
import { openSandbox, sandboxKind } from "../../workspace/sandboxes.ts";
import { secureWork } from "../navigation/departure.ts";
import { type Choice, chooseConfiguration } from "./pinning.ts";
import { toolSandbox } from "./surroundings.ts";

export interface TurnRequest {
  thread?: string;
  model?: string;
  approve?: boolean;
  /** Makes the prompt, once the thread's files are in place. */
  prompt(sandbox: AgentSandbox, earlier: readonly Message[]): PromptBody | Promise<PromptBody>;
}

/** A thread that is marked busy, with what its turn will run on. */
interface Claim extends Choice {
  running: RunningTurn;
  thread: Thread;
}

/** A turn whose prompt is logged. Whoever holds it must end it. */
export interface OpenTurn extends Claim {
  site: Site;
  prompt: PromptBody;
  /** The capture that it starts from. */
  before: string | null;
  /** The thread's messages so far. */
  messages: Message[];
}

export async function beginTurn(
  context: Context,
  request: TurnRequest,
  cancel: RunningTurn["cancel"],
): Promise<OpenTurn> {
  const { workspace } = context;
  // Refusals come first, and MCP servers start while the folder's queue is still free.
  await chooseConfiguration(context, readyThread(context, request), request.model);
  await refreshKnowledge(workspace);
  const claim = await workspace.queue.run(async () => {
    if (readyThread(context, request) === workspace.history.current) {
      await secureWork(context);
      await captureKnowledge(workspace);
    }
    return claimThread(context, request, cancel);
  });
  return open(context, request, claim);
}

async function claimThread(
  context: Context,
  request: TurnRequest,
  cancel: RunningTurn["cancel"],
): Promise<Claim> {
  const { workspace } = context;
  const thread = readyThread(context, request);
  const choice = await chooseConfiguration(context, thread, request.model);
  const author: Author = { type: "agent", name: "Forkpoint", model: choice.configuration.model };
  const sandbox = sandboxKind(workspace, thread);
  const running = { id: newId(), thread: thread.id, sandbox, author, acting: false, cancel };
  workspace.turns.add(running);
  return { ...choice, thread, running };
}

/** The thread to run on, if a turn can begin there now. */
function readyThread({ workspace }: Context, request: TurnRequest): Thread {
  const thread = findThread(workspace.history, request.thread);
  const inFolder = sandboxKind(workspace, thread) === "workspace";
  if (inFolder) workspace.turns.requireFolderFree();
  workspace.turns.requireThreadFree(thread);
  if ((inFolder || request.thread === undefined) && isVisiting(workspace)) {
    throw new Failure(
      "fork_required",
      `The folder is visiting an earlier capture of "${thread.name}", and a prompt there needs a fork.`,
      `Fork here with \`forkpoint fork\`, or go back to its tip with \`forkpoint goto ${thread.name}\`.`,
    );
  }
  return thread;
}

async function open(context: Context, request: TurnRequest, claimed: Claim): Promise<OpenTurn> {
  const { workspace, client, signal } = context;
  const { thread, running, configuration } = claimed;
  let site: Site | undefined;
  try {
    const sandbox = await openSandbox(context, thread, running.sandbox);
    site =
      sandbox.kind === "workspace"
        ? folderSite(workspace, sandbox, running)
        : scratchSite(workspace, sandbox, running, thread);
    const messages = await readMessages(workspace, timelineOf(workspace.history, thread));
    const prompt = withoutSecrets(
      await request.prompt(toolSandbox(context, site), messages),
      secretsOf(client.access),
    );
    signal.throwIfAborted();
    const drafts: Draft[] = [{ kind: "prompt", body: prompt, turn: running.id, author: client.author }];
    const inForce = messages.findLast(({ kind }) => kind === "configuration")?.body;
    if (JSON.stringify(inForce) !== JSON.stringify(configuration)) {
      drafts.unshift({
        kind: "configuration",
        body: configuration,
        turn: running.id,
        author: running.author,
      });
    }
    messages.push(...(await appendMessages(workspace, thread, drafts)));
    return { ...claimed, site, prompt, before: thread.tip, messages };
  } catch (error) {
    workspace.turns.remove(running);
    await site?.sandbox.release();
    throw error;
  }
}
