// A bundle of its own, loaded at the first request, so that the host's start does not pay for it.
import { OpenAI } from "openai";
import type { Way } from "./http.ts";

export { _iterSSEMessages as serverSentEvents } from "openai/streaming";

export function clientFor({ baseUrl, fetch }: Way): OpenAI {
  return new OpenAI({ baseURL: baseUrl, apiKey: "set by fetch", fetch, maxRetries: 0, logLevel: "off" });
}
