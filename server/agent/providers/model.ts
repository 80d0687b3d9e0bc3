/** A model as the loop sees it, whichever API serves it. */
import type { AnswerBody, Configuration } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Usage } from "../../protocol/records.ts";
import type { TurnChange } from "../../protocol/turn-view.ts";
import type { TranscriptEntry } from "../transcript.ts";

/** Makes one request. It throws a {@link ProviderFailure} unless the whole answer arrived. */
export type Model = (request: ModelRequest) => Promise<ModelAnswer>;

export interface ModelRequest {
  configuration: Configuration;
  entries: TranscriptEntry[];
  signal: AbortSignal;
  onProgress?(change: Extract<TurnChange, { type: "text" | "reasoning" | "drafting" }>): void;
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
