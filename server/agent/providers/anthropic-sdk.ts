// A bundle of its own, loaded at the first request, so that the host's start does not pay for it.
import { Anthropic } from "@anthropic-ai/sdk";
import type { Way } from "./http.ts";

export function clientFor({ baseUrl, fetch }: Way): Anthropic {
  return new Anthropic({
    baseURL: baseUrl.replace(/\/v1$/, ""),
    apiKey: "set by fetch",
    fetch,
    maxRetries: 0,
    logLevel: "off",
    openTelemetry: false,
  });
}
