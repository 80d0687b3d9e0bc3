// A bundle of its own, loaded at the first request, so that the host's start does not pay for it.
import { APIError, OpenAI } from "openai";

export { APIConnectionError, APIError } from "openai";
export { _iterSSEMessages as serverSentEvents } from "openai/streaming";

/** Keeps the whole body of an error in its `error`. The SDK drops one that is not in OpenAI's shape. */
export class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    json: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, json ?? { message: text }, undefined, headers);
  }
}
