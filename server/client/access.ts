import type { Caller } from "../protocol/connection.ts";

const OPENAI_URL = "https://api.openai.com/v1";

/** What a client brings to its runs unless it is told otherwise: the endpoint that its environment names. */
export function accessFrom(env: NodeJS.ProcessEnv): NonNullable<Caller["access"]> {
  const baseUrl = env.OPENAI_BASE_URL?.trim() || undefined;
  const key = env.OPENAI_API_KEY?.trim() || undefined;
  const model = env.FORKPOINT_MODEL?.trim() || undefined;
  const defined = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return {
    endpoints: baseUrl || key ? [{ baseUrl: baseUrl ?? OPENAI_URL, key, model }] : [],
    env: Object.fromEntries(defined),
  };
}
