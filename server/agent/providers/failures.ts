import { Failure, messageOf } from "../../protocol/errors.ts";
import { shorten } from "../shorten.ts";
import { ProviderFailure } from "./model.ts";
import type { Refusal } from "./refusal.ts";

const OVERFLOW =
  /context[_ ](length|size|window|limit)|many-image|too many images|(prompt|input|request) (is )?too (long|large)|too many (input )?tokens|maximum (prompt length|model length|number of tokens)|model token limit|reduce the length|>= n_ctx/i;

const CHECK_THE_URL = "Check the base URL, which usually ends in /v1, and that the model can call tools.";
const REWORD = "Reword the prompt.";
const CHECK_THE_CONNECTION = "Nothing of it was applied. Check the connection and the server, then retry.";

export interface FailureSource {
  baseUrl: string;
  key?: string;
  /** Hides the keys in a text. A refusal can quote one, and is cut short. */
  hide: (text: string) => string;
}

export function unreachable(baseUrl: string, error: unknown): ProviderFailure {
  const said = `Cannot reach ${baseUrl}: ${rootCause(error)}.`;
  return /certificate/i.test(rootCause(error))
    ? new ProviderFailure(
        "fatal",
        said,
        "If your company has its own root certificate, add it to the system's, or name its file in NODE_EXTRA_CA_CERTS.",
      )
    : new ProviderFailure(
        "transient",
        said,
        "Check that the server is running and that the base URL is right, then retry.",
      );
}

export function brokeOff(baseUrl: string, error: unknown): ProviderFailure {
  if (error instanceof ProviderFailure) return error;
  return new ProviderFailure(
    "transient",
    `The answer from ${baseUrl} broke off: ${rootCause(error)}.`,
    CHECK_THE_CONNECTION,
  );
}

/** Says what a refusal means, and what to do next. */
export function explainRefusal(
  { status, codes, message, headers, waitSeconds }: Refusal,
  { baseUrl, key, hide }: FailureSource,
): ProviderFailure {
  const answer = [status, shorten(hide(message), 600)].filter(Boolean).join(" ");
  const said = `${baseUrl} answered: ${answer}${/[.!?]$/.test(answer) ? "" : "."}`;
  const details = `${codes} ${message}`;
  const wait = retryAfterMs(headers) ?? (waitSeconds && waitSeconds * 1000);
  if (status === 403 && !/key|auth|token/i.test(details))
    return new ProviderFailure(
      "fatal",
      said,
      "Check that the key may use this model for this prompt, then retry.",
    );
  if (
    status === 401 ||
    status === 403 ||
    (status === 400 && /valid API key|Authorization header/i.test(message))
  ) {
    const [problem, verb] = key
      ? ["The key was refused.", "Check the key"]
      : ["No key is stored for this endpoint.", "Give one"];
    const hint = `${verb}: OPENAI_API_KEY, or the model set-up in the editor. Then retry.`;
    return new ProviderFailure("fatal", `${problem} ${said}`, hint);
  }
  if (status === 402 || /insufficient_quota|credit.balance|spend_limit/.test(details))
    return new ProviderFailure("fatal", said, "Check the account's credit and limits, then retry.");
  if (/content_filter/.test(codes ?? "")) return new ProviderFailure("fatal", said, REWORD);
  // No wait helps a request that is over a rate limit all by itself.
  const isTooLarge = status === 413 || /request too large/i.test(message);
  if (!isTooLarge && (status === 429 || status === 529 || /rate_limit|overloaded/i.test(details)))
    return new ProviderFailure(
      "busy",
      said,
      "The provider is limiting requests. Wait a little, then retry.",
      wait,
    );
  if (isTooLarge || OVERFLOW.test(details)) {
    const hint =
      "Shorten the prompt or attach less, start a new thread, or fork with a model that has a larger context.";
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
    return new ProviderFailure("transient", said, hint, wait);
  }
  if (status < 400) {
    const target = headers?.get("location") ?? "another address";
    const hint =
      "A key goes only to the address that it came with. Set the base URL to the new one if you trust it.";
    return new ProviderFailure("fatal", `${baseUrl} redirects to ${target}.`, hint);
  }
  const hint = /model|deployment/i.test(details)
    ? "Check the model's name; `forkpoint models` lists them. To use another, regenerate the turn or fork with it."
    : CHECK_THE_URL;
  return Object.assign(new ProviderFailure("rejected", said, hint), {
    isNoRoute: status === 404 || status === 405,
  });
}

export function endedEarly(baseUrl: string): ProviderFailure {
  return new ProviderFailure(
    "transient",
    `The answer from ${baseUrl} ended before it was complete.`,
    CHECK_THE_CONNECTION,
  );
}

export function filtered(): ProviderFailure {
  return new ProviderFailure("fatal", "The provider's content filter stopped the answer.", REWORD);
}

export function cannotSee(model: string): Failure {
  return new Failure(
    "invalid_argument",
    `${model} cannot see images.`,
    "Send the prompt without them, or use a model that can.",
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
  return new ProviderFailure("fatal", `${baseUrl} does not answer like the API of a model.`, hint);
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
