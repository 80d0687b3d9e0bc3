import type { Caller } from "../protocol/connection.ts";

const OPENAI_URL = "https://api.openai.com/v1";

/** What a client brings to its runs unless it is told otherwise: the endpoint that its environment names. */
export function accessFrom(env: NodeJS.ProcessEnv): NonNullable<Caller["access"]> {
  const setting = (name: string): string | undefined => env[name]?.trim() || undefined;
  const [baseUrl, key] = [setting("OPENAI_BASE_URL"), setting("OPENAI_API_KEY")];
  const contextTokens = Number(setting("FORKPOINT_CONTEXT_TOKENS"));
  const endpoint = {
    api: setting("FORKPOINT_API") === "responses" ? ("responses" as const) : ("chat" as const),
    baseUrl: baseUrl ?? OPENAI_URL,
    key,
    model: setting("FORKPOINT_MODEL"),
    contextTokens: Number.isSafeInteger(contextTokens) && contextTokens > 0 ? contextTokens : undefined,
  };
  const defined = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { endpoints: baseUrl || key ? [endpoint] : [], env: Object.fromEntries(defined) };
}
