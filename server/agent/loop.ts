/** Forkpoint's own agent: the loop that asks a model and runs its tool calls. It knows no thread, capture or store. */
import type { Configuration, Message, MessageContent, ToolCall } from "../protocol/conversation.ts";
import { Failure } from "../protocol/errors.ts";
import type { MessageRecord } from "../protocol/records.ts";
import type { TurnChange } from "../protocol/turn-view.ts";
import { canCompact, isNearLimit, summarize } from "./compaction.ts";
import { type Model, type ModelAnswer, ProviderFailure } from "./providers/model.ts";
import { toolItem, withUniqueIds } from "./tool-call.ts";
import type { ToolEnvironment } from "./tool-environment.ts";
import { notRun, runTool } from "./tools/toolbox.ts";
import { toTranscript } from "./transcript.ts";

/** What the loop is handed for one turn. Its prompt is already among the messages. */
export interface LoopTurn {
  configuration: Configuration;
  model: Model;
  contextTokens: number | undefined;
  environment: ToolEnvironment;
  signal: AbortSignal;
  /** The thread's messages so far. Those that a summary has replaced may be missing. */
  messages(): readonly Message[];
  /** Resolves once the message is durable and among `messages`. */
  record(content: MessageContent, measures?: Pick<MessageRecord, "usage" | "durationMs">): Promise<unknown>;
  emit(change: TurnChange): void;
  /** Records what the model has yet to be told, such as changes to its files. */
  recordNotices(): Promise<void>;
  /** Runs one answer's calls. What changed before is the person's work, and what changes meanwhile the agent's. */
  step(work: () => Promise<void>, calls: readonly ToolCall[]): Promise<void>;
}

/** A model that goes round in circles must not spend without end. */
const MAX_ANSWERS = 200;
const MAX_COMPACTIONS = 2;

/** Asks the model and runs its calls until it answers without any. A cancel or a failure is thrown. */
export async function runLoop(turn: LoopTurn): Promise<void> {
  for (let answers = 0; answers < MAX_ANSWERS; answers++) {
    const started = performance.now();
    const { body, usage } = await askWithinContext(turn);
    const calls = withUniqueIds(body.calls, turn.messages());
    const measures = { usage, durationMs: elapsed(started) };
    const recordAnswer = (): Promise<unknown> =>
      turn.record({ kind: "answer", body: { ...body, calls } }, measures);
    if (calls.length === 0) {
      await recordAnswer();
      return;
    }
    await turn.step(async () => {
      await recordAnswer();
      await runCalls(turn, calls);
    }, calls);
  }
  throw new Failure(
    "limit_exceeded",
    `The model was still calling tools after ${MAX_ANSWERS} answers in one turn.`,
    "Look at what it did. Retry lets it go on.",
  );
}

async function askWithinContext(turn: LoopTurn): Promise<ModelAnswer> {
  if (isNearLimit(turn.messages(), turn.contextTokens) && canCompact(turn.messages())) await compact(turn);
  for (let compactions = 0; ; compactions++) {
    await turn.recordNotices();
    try {
      return await ask(turn);
    } catch (error) {
      const overflowed = error instanceof ProviderFailure && error.trouble === "overflow";
      if (!overflowed || compactions === MAX_COMPACTIONS || !canCompact(turn.messages())) throw error;
      await compact(turn);
    }
  }
}

async function compact(turn: LoopTurn): Promise<void> {
  turn.emit({ type: "pause", pause: { type: "compacting" } });
  const started = performance.now();
  const { body, usage } = await summarize(turn);
  await turn.record({ kind: "summary", body }, { usage, durationMs: elapsed(started) });
  turn.emit({ type: "pause" });
}

function ask(turn: LoopTurn): Promise<ModelAnswer> {
  const { configuration, signal } = turn;
  signal.throwIfAborted();
  const entries = toTranscript(turn.messages());
  return turn.model({ configuration, entries, signal, onProgress: (change) => turn.emit(change) });
}

/** Each call gets its result, also those that a cancel or a failure kept from running. */
async function runCalls(turn: LoopTurn, calls: ToolCall[]): Promise<void> {
  const { signal, environment, configuration } = turn;
  let failure: Failure | undefined;
  for (const call of calls) {
    if (signal.aborted || failure) {
      await turn.record({ kind: "tool", body: { call, ...notRun } });
      continue;
    }
    turn.emit({ type: "item", item: toolItem(call) });
    const started = performance.now();
    const onOutput = (delta: string): void => turn.emit({ type: "output", call: call.id, delta });
    const context = { ...environment, call, messages: turn.messages(), signal, onOutput };
    const { result, fatal } = await runTool(configuration.tools, context);
    await turn.record({ kind: "tool", body: { ...result, call } }, { durationMs: elapsed(started) });
    failure = fatal;
  }
  if (failure) throw failure;
  signal.throwIfAborted();
}

function elapsed(started: number): number {
  return Math.round(performance.now() - started);
}
