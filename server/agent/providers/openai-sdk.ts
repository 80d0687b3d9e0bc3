// A bundle of its own, loaded at the first request, so that the host's start does not pay for it.
export { APIConnectionError, APIError, OpenAI } from "openai";
export { Stream } from "openai/streaming";
