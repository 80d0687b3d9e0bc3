/** Forkpoint's own agent: the loop that asks a model and runs its tool calls. It knows no thread, capture or store. */
import type { Effort } from "../protocol/caller.ts";
import type { Configuration, Message, MessageContent, ToolCall } from "../protocol/conversation.ts";
import { Failure } from "../protocol/errors.ts";
import type { MessageRecord } from "../protocol/records.ts";
import type { TurnChange } from "../protocol/turn-view.ts";
import { canCompact, summarize } from "./compaction.ts";
import { isNearLimit, refuseSilentLoss, smallWindowWarning, tokensInUse } from "./context-window.ts";
import { withImageBytes } from "./images.ts";
import { type Model, type ModelAnswer, type ModelFacts, ProviderFailure } from "./providers/model.ts";
import { toolItem, withUniqueIds } from "./tool-call.ts";
import type { ToolEnvironment } from "./tool-environment.ts";
import { notRun, runTool } from "./tools/toolbox.ts";
import { toTranscript } from "./transcript.ts";

/** What the loop is handed for one turn. Its prompt is already among the messages. */
export interface LoopTurn {
  configuration: Configuration;
  model: Model;
  /** Asked before each request, since a local server can load the model anew with another window. */
  describeModel(): Promise<ModelFacts>;
  effort: Effort | undefined;
  /** What the person should know from the start. */
  warnings: string[];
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
  await warn(turn, turn.warnings);
  for (let answers = 0; answers < MAX_ANSWERS; answers++) {
    const started = performance.now();
    const facts = await turn.describeModel();
    await warn(turn, [smallWindowWarning(facts) ?? []].flat());
    const { body, usage } = await askWithinContext(turn, facts);
    const used =
      usage.input === null
        ? tokensInUse(turn.configuration, turn.messages())
        : usage.input + (usage.output ?? 0);
    const context = { used, window: facts.contextTokens };
    const calls = withUniqueIds(body.calls, turn.messages());
    const measures = { usage, durationMs: elapsed(started) };
    const recordAnswer = (): Promise<unknown> =>
      turn.record({ kind: "answer", body: { ...body, calls, context } }, measures);
    if (calls.length === 0) {
      await recordAnswer();
      return;
    }
    await turn.step(async () => {
      await recordAnswer();
      await runCalls(turn, calls, facts);
    }, calls);
  }
  throw new Failure(
    "limit_exceeded",
    `The model was still calling tools after ${MAX_ANSWERS} answers in one turn.`,
    "Look at what it did. Retry lets it go on.",
  );
}

async function askWithinContext(turn: LoopTurn, facts: ModelFacts): Promise<ModelAnswer> {
  const tokens = (): number => tokensInUse(turn.configuration, turn.messages());
  // No summary makes room for a prompt that does not fit by itself.
  const last = turn.messages().findLast(({ kind }) => kind === "prompt" || kind === "answer");
  if (last?.kind === "prompt") refuseSilentLoss(tokensInUse(turn.configuration, [last]), facts);
  if (isNearLimit(tokens(), facts) && canCompact(turn.messages())) await compact(turn, facts);
  for (let compactions = 0; ; compactions++) {
    await turn.recordNotices();
    try {
      refuseSilentLoss(tokens(), facts);
      return await ask(turn, facts);
    } catch (error) {
      const overflowed = error instanceof ProviderFailure && error.trouble === "overflow";
      if (!overflowed || compactions === MAX_COMPACTIONS || !canCompact(turn.messages())) throw error;
      await compact(turn, facts);
    }
  }
}

async function compact(turn: LoopTurn, facts: ModelFacts): Promise<void> {
  turn.emit({ type: "pause", pause: { type: "compacting" } });
  const started = performance.now();
  const { body, usage } = await summarize({ ...turn, facts });
  await turn.record({ kind: "summary", body }, { usage, durationMs: elapsed(started) });
  turn.emit({ type: "pause" });
}

async function ask(turn: LoopTurn, facts: ModelFacts): Promise<ModelAnswer> {
  const { configuration, effort, signal } = turn;
  const entries = await withImageBytes(toTranscript(turn.messages()), turn.environment.images);
  const warnings: string[] = [];
  signal.throwIfAborted();
  const answer = await turn.model({
    configuration,
    entries,
    facts,
    effort,
    signal,
    onProgress: (change) => turn.emit(change),
    onWarning: (text) => warnings.push(text),
  });
  await warn(turn, warnings);
  return answer;
}

/** Each is given once in a conversation. */
async function warn(turn: LoopTurn, warnings: string[]): Promise<void> {
  for (const text of warnings) {
    const isTold = turn.messages().some(({ kind, body }) => kind === "notice" && body.text === text);
    if (!isTold) await turn.record({ kind: "notice", body: { topic: "warning", text } });
  }
}

/** Each call gets its result, also those that a cancel or a failure kept from running. */
async function runCalls(turn: LoopTurn, calls: ToolCall[], facts: ModelFacts): Promise<void> {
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
    const context = { ...environment, call, facts, messages: turn.messages(), signal, onOutput };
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
