import { messageOf } from "../../protocol/errors.ts";
import { shorten } from "../shorten.ts";
import { ProviderFailure } from "./model.ts";
import type * as Sdk from "./openai-sdk.ts";
import { type Refusal, refusalIn } from "./refusal.ts";

const OVERFLOW =
  /context[_ ](length|size|window)|(prompt|input|request) (is )?too (long|large)|too many (input )?tokens|maximum (prompt length|model length|number of tokens)|model token limit|reduce the length|>= n_ctx/i;

const CHECK_THE_URL = "Check the base URL, which usually ends in /v1, and that the model can call tools.";
const CHECK_THE_CONNECTION = "Nothing of it was applied. Check the connection and the server, then retry.";

export interface FailureSource {
  baseUrl: string;
  /** Hides the keys in a text. A refusal can quote one, and is cut short. */
  hide: (text: string) => string;
}

/** Says what went wrong with a request, and what to do next. */
export function explainFailure(sdk: typeof Sdk, error: unknown, server: FailureSource): ProviderFailure {
  const { baseUrl } = server;
  if (error instanceof ProviderFailure) return error;
  if (error instanceof sdk.APIConnectionError) {
    return new ProviderFailure(
      "transient",
      `Cannot reach ${baseUrl}: ${rootCause(error)}.`,
      "Check that the server is running and that the base URL is right, then retry.",
    );
  }
  if (error instanceof sdk.APIError) {
    const { status, headers, error: body } = error as Sdk.APIError;
    return explainRefusal({ ...refusalIn(body), status, headers }, server);
  }
  return new ProviderFailure(
    "transient",
    `The answer from ${baseUrl} broke off: ${rootCause(error)}.`,
    CHECK_THE_CONNECTION,
  );
}

export function explainRefusal(
  { status, codes, message, headers }: Refusal,
  { baseUrl, hide }: FailureSource,
): ProviderFailure {
  const answer = [status, shorten(hide(message), 600)].filter(Boolean).join(" ");
  const said = `${baseUrl} answered: ${answer}${/[.!?]$/.test(answer) ? "" : "."}`;
  const details = `${codes} ${message}`;
  if (status === 403 && !/key|auth|token/i.test(details)) {
    return new ProviderFailure(
      "fatal",
      said,
      "Check that the key may use this model for this prompt, then retry.",
    );
  }
  if (status === 401 || status === 403) {
    const hint = "Check the key: OPENAI_API_KEY, or the model set-up in the editor. Then retry.";
    return new ProviderFailure("fatal", `The key was refused. ${said}`, hint);
  }
  if (status === 402 || /insufficient_quota/.test(details)) {
    return new ProviderFailure("fatal", said, "Check the account's credit and limits, then retry.");
  }
  // A request that is over a rate limit all by itself gets 413, and no wait helps it.
  if (status === 429 || status === 529 || (status !== 413 && /rate_limit|overloaded/i.test(details))) {
    const hint = "The provider is limiting requests. Wait a little, then retry.";
    return new ProviderFailure("busy", said, hint, retryAfterMs(headers));
  }
  if (status === 413 || OVERFLOW.test(details)) {
    const hint = "Shorten the prompt, start a new thread, or fork with a model that has a larger context.";
    return new ProviderFailure(
      "overflow",
      `The conversation does not fit the model's context. ${said}`,
      hint,
    );
  }
  // LM Studio answers 200 to a route that it does not have.
  if (/unexpected endpoint/i.test(message)) return new ProviderFailure("fatal", said, CHECK_THE_URL);
  if (status === undefined || status === 408 || status >= 500) {
    const hint = "The provider has trouble of its own. Retry in a moment.";
    return new ProviderFailure("transient", said, hint, retryAfterMs(headers));
  }
  if (status < 400) {
    const target = headers?.get("location") ?? "another address";
    const hint =
      "A key goes only to the address that it came with. Set the base URL to the new one if you trust it.";
    return new ProviderFailure("fatal", `${baseUrl} redirects to ${target}.`, hint);
  }
  const hint = /model/i.test(details)
    ? "Check the model's name; `forkpoint models` lists them. To use another, regenerate the turn or fork with it."
    : CHECK_THE_URL;
  return new ProviderFailure("rejected", said, hint);
}

export function endedEarly(baseUrl: string): ProviderFailure {
  return new ProviderFailure(
    "transient",
    `The answer from ${baseUrl} ended before it was complete.`,
    CHECK_THE_CONNECTION,
  );
}

export function stalled(baseUrl: string, seconds: number): ProviderFailure {
  return new ProviderFailure(
    "transient",
    `${baseUrl} sent nothing for ${seconds} s.`,
    "Check the server, then retry.",
  );
}

export function notAnApi(baseUrl: string): ProviderFailure {
  const hint = "Check the base URL, which usually ends in /v1.";
  return new ProviderFailure("fatal", `${baseUrl} does not answer like an OpenAI-compatible API.`, hint);
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const exact = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  if (exact >= 0) return exact;
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error).replace(/\.$/, "");
}
