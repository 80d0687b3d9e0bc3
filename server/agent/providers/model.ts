/** A model as the loop sees it, whichever API serves it. */
import type { Effort, ModelInfo } from "../../protocol/caller.ts";
import type { Preset } from "../../protocol/providers.ts";
import type { AnswerBody, Configuration, InlineImage } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Usage } from "../../protocol/records.ts";
import type { TurnChange } from "../../protocol/turn-view.ts";
import type { TranscriptEntry } from "../transcript.ts";

/** Makes one request. It throws a {@link ProviderFailure} unless the whole answer arrived. */
export type Model = (request: ModelRequest) => Promise<ModelAnswer>;

export interface ModelRequest {
  configuration: Configuration;
  entries: SentEntry[];
  facts: ModelFacts;
  effort?: Effort;
  signal: AbortSignal;
  /** Told of what the request had to do without. */
  onWarning?(text: string): void;
  onProgress?(change: Extract<TurnChange, { type: "text" | "reasoning" | "drafting" }>): void;
}

export type SentEntry = TranscriptEntry<InlineImage>;

/** What is known of a model. Any of it may be missing. */
export interface ModelFacts
  extends Pick<ModelInfo, "contextTokens" | "images">,
    Pick<Preset, "truncates" | "raiseWindow"> {
  /** The longest answer that may be asked for. */
  outputTokens?: number;
  /** Messages: whether it judges for itself how long to think, or takes a budget. */
  thinking?: "adaptive" | "budget";
}

export interface ModelAnswer {
  /** Its calls' ids are the provider's, so they may be empty or repeated. */
  body: AnswerBody;
  usage: Usage;
}

/** What can be done about a failed request. */
export type Trouble =
  /** Wait, for as long as the provider says, and ask again. */
  | "busy"
  /** Ask again soon. */
  | "transient"
  /** Compact the context. */
  | "overflow"
  /** The request itself was refused, so another form of it may pass. */
  | "rejected"
  | "fatal";

export class ProviderFailure extends Failure {
  /** The server may have no such route. */
  isNoRoute = false;

  constructor(
    readonly trouble: Trouble,
    message: string,
    hint: string,
    readonly retryAfterMs?: number,
  ) {
    super("provider_failed", message, hint);
  }
}

/** Names who may be sent an answer's reasoning again. One address can serve the models of many makers. */
export function originOf({ provider, model }: Configuration): string {
  return `${provider.api} ${provider.baseUrl} ${model}`;
}

export function dataUrl({ type, base64 }: InlineImage): string {
  return `data:${type};base64,${base64}`;
}

/**
 * Which messages to mark for a cache that needs marks, besides the system prompt that all threads share: the end of
 * the request before, where a fork finds its parent's entry, and the end of this one, which is written.
 */
export function cachedEnds(messages: { role: string }[]): number[] {
  return [messages.findLastIndex(({ role }) => role === "assistant") - 1, messages.length - 1];
}
