import { resolve } from "node:path";
import type { Caller } from "../protocol/connection.ts";
import { efforts, presets } from "../protocol/providers.ts";

/** What a client brings to its runs unless it is told otherwise: the endpoint that its environment names. */
export function accessFrom(env: NodeJS.ProcessEnv): NonNullable<Caller["access"]> {
  const setting = (name: string): string | undefined => env[name]?.trim() || undefined;
  const baseUrl = setting("OPENAI_BASE_URL");
  const key = setting("OPENAI_API_KEY");
  const api = setting("FORKPOINT_API");
  const effort = setting("FORKPOINT_EFFORT");
  const tokens = setting("FORKPOINT_CONTEXT_TOKENS");
  const mcpFile = setting("FORKPOINT_MCP_CONFIG");
  const agentsFile = setting("FORKPOINT_AGENTS");
  const defined = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const rest = {
    env: Object.fromEntries(defined),
    mcpFile: mcpFile && resolve(mcpFile),
    agentsFile: agentsFile && resolve(agentsFile),
    effort: efforts.find((each) => each === effort),
    lend: setting("FORKPOINT_LEND")?.split(/\s*,\s*/),
  };

  if (api !== undefined && api !== "chat" && api !== "responses" && api !== "anthropic") {
    return { ...rest, fault: `FORKPOINT_API is "${api}", and can only be chat, responses or anthropic.` };
  }
  if (effort !== rest.effort) {
    return {
      ...rest,
      fault: `FORKPOINT_EFFORT is "${effort}", and can only be one of ${efforts.join(", ")}.`,
    };
  }
  if (tokens !== undefined && !/^[1-9]\d{0,9}$/.test(tokens)) {
    return {
      ...rest,
      fault: `FORKPOINT_CONTEXT_TOKENS is "${tokens}", which is not a number such as 128000.`,
    };
  }
  if (!baseUrl && !key) return rest;
  const model = setting("FORKPOINT_MODEL");
  const contextTokens = tokens === undefined ? undefined : Number(tokens);
  const maker = presets.find(({ speaks }) => speaks.api === (api === "anthropic" ? api : "responses"));
  return { ...rest, endpoints: [{ api, baseUrl: baseUrl ?? maker?.baseUrl, key, model, contextTokens }] };
}
