/** How much of a model's context window a conversation takes, and what follows from the room that is left. */
import type { Configuration, Message } from "../protocol/conversation.ts";
import { type ModelFacts, ProviderFailure } from "./providers/model.ts";
import { inContext } from "./transcript.ts";

/** The share of the window at which the context is compacted, leaving room for an answer. */
const FULL = 0.85;
/** The share that one tool result may take. */
const ONE_RESULT = 0.25;
/** Code runs at three to four bytes a token. Guessing low compacts early rather than late. */
const BYTES_PER_TOKEN = 3;
const IMAGE_TOKENS = 1600;
/** Below this, the instructions and a file or two fill it. */
const SMALL_WINDOW = 16_000;

/** By the provider's last count, and an estimate of what came after it. */
export function tokensInUse({ system, tools }: Configuration, messages: readonly Message[]): number {
  const at = messages.findLastIndex(
    ({ kind, usage }) => kind === "summary" || kind === "configuration" || typeof usage?.input === "number",
  );
  const counted = messages[at]?.kind === "answer" ? messages[at].usage : undefined;
  return counted
    ? (counted.input ?? 0) + (counted.output ?? 0) + tokensIn(messages.slice(at + 1))
    : estimate([system, tools]) + tokensIn(inContext(messages));
}

export function tokensIn(messages: readonly Message[]): number {
  return messages.reduce((sum, { kind, body }) => {
    const images = "images" in body ? (body.images?.length ?? 0) : 0;
    const sent =
      kind === "tool" ? body.output : kind === "answer" ? [body.text, body.calls, body.reasoning] : body;
    return kind === "configuration" ? sum : sum + estimate(sent) + images * IMAGE_TOKENS;
  }, 0);
}

export function isNearLimit(tokens: number, { contextTokens = Infinity }: ModelFacts): boolean {
  return tokens > contextTokens * FULL;
}

/** How many characters fit in a share of the window. */
export function roomFor({ contextTokens = Infinity }: ModelFacts, share = ONE_RESULT): number {
  return Math.floor(contextTokens * share * BYTES_PER_TOKEN);
}

/** Other servers refuse what is too long, and count better than we can. */
export function refuseSilentLoss(
  tokens: number,
  { contextTokens = Infinity, truncates, raiseWindow }: ModelFacts,
): void {
  if (!truncates || tokens <= contextTokens) return;
  throw new ProviderFailure(
    "overflow",
    `The conversation does not fit the model's context of ${contextTokens.toLocaleString("en")} tokens, and its start would be dropped.`,
    raiseWindow ??
      "Shorten the prompt or attach less, start a new thread, or fork with a model that has a larger context.",
  );
}

export function smallWindowWarning({
  contextTokens = Infinity,
  raiseWindow,
}: ModelFacts): string | undefined {
  if (!raiseWindow || contextTokens >= SMALL_WINDOW) return undefined;
  return `The model has a context of only ${contextTokens.toLocaleString("en")} tokens, so it will keep forgetting what it read. ${raiseWindow}`;
}

function estimate(sent: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(sent)) / BYTES_PER_TOKEN);
}
