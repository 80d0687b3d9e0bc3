/** OpenAI, and Azure OpenAI. A wording that the makers do not publish is as their users report it. */
import { chatFault, fromResponsesInput } from "../../support/model-history.ts";
import { anywhere, bearer, error, KEY, prefixCache } from "../stand-in.ts";

const reasons = (model: string) => !model.startsWith("gpt-4");

/** https://developers.openai.com/api/docs/guides/function-calling */
export function toolFault(schemas) {
  if (schemas.length > 128) return "Invalid 'tools': array too long.";
  if (
    schemas.some(
      (schema) =>
        schema.type !== "object" || ["anyOf", "oneOf", "allOf", "enum", "not"].some((word) => word in schema),
    )
  )
    return "Invalid schema for function: it must be an object with no union at the top level.";
  return anywhere(schemas, (part) => part.type === "array" && !part.items)
    ? "Invalid schema for function: array schema missing items."
    : undefined;
}

/** https://developers.openai.com/api/docs/guides/reasoning and the Responses reference */
export function responsesRoute() {
  const count = prefixCache();
  const followers = new Map();
  return {
    refusal({ model, store, include, reasoning, previous_response_id, input, tools = [] }) {
      if (store !== false || previous_response_id) return error(400, "This account stores no responses.");
      if (!reasons(model) && include)
        return error(400, "Encrypted content is not supported with this model.");
      if (!reasons(model) && reasoning)
        return error(400, "Unsupported parameter: 'reasoning.effort' is not supported with this model.");
      if (reasoning?.effort === "minimal")
        return error(400, `Unsupported value: 'minimal' is not supported with the '${model}' model.`, {
          param: "reasoning.effort",
        });
      if (tools.some(({ strict }) => strict !== false))
        return error(400, "Invalid schema: strict needs additionalProperties.");
      for (const [at, item] of input.entries()) {
        if (item.call_id?.length > 64) return error(400, `Invalid 'input[${at}].call_id': string too long.`);
        if (item.type === "message" && item.id && !item.phase) return error(400, "The phase was dropped.");
        if (item.type !== "reasoning") continue;
        if (item.encrypted_content !== `${model}:${item.id}`)
          return error(400, "The encrypted content could not be verified.");
        if (input[at + 1]?.id !== followers.get(item.id))
          return error(
            400,
            `Item '${item.id}' of type 'reasoning' was provided without its required following item.`,
          );
      }
      const fault =
        toolFault(tools.map(({ parameters }) => parameters)) ?? chatFault(fromResponsesInput(input));
      return fault && error(400, fault);
    },
    events({ text, calls }, { model, instructions, tools, input }, serial) {
      const id = `rs_${serial}`;
      const said = [
        ...(text
          ? [
              {
                type: "message",
                id: `msg_${serial}`,
                role: "assistant",
                phase: calls.length > 0 ? "commentary" : "final_answer",
                content: [{ type: "output_text", text }],
              },
            ]
          : []),
        ...calls.map((call) => ({
          type: "function_call",
          id: `fc_${call.id}`,
          call_id: call.id,
          name: call.name,
          arguments: JSON.stringify(call.args),
        })),
      ];
      followers.set(id, said[0].id);
      const thought = {
        type: "reasoning",
        id,
        summary: [{ type: "summary_text", text: "Hmm." }],
        encrypted_content: `${model}:${id}`,
      };
      const { input: input_tokens, cached, output } = count(model, instructions, tools, input);
      const usage = { input_tokens, input_tokens_details: { cached_tokens: cached }, output_tokens: output };
      const response = {
        id: `resp_${serial}`,
        status: "completed",
        store: false,
        output: reasons(model) ? [thought, ...said] : said,
        usage,
      };
      return [
        `event: response.completed\ndata: ${JSON.stringify({ type: "response.completed", response })}\n\n`,
      ];
    },
  };
}

/** https://developers.openai.com/api/docs/models: current models take tools on Responses alone. */
export const chatRoute = {
  refusal: ({ model }) =>
    model.endsWith("-pro")
      ? error(404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint.")
      : error(
          400,
          `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
        ),
};

export const openAi = {
  title: "OpenAI",
  models: { main: "gpt-5.2", other: "gpt-4.1", blind: "o3-mini" },
  window: 272_000,
  admits: bearer,
  badKey: error(401, "Incorrect API key provided.", { code: "invalid_api_key" }),
  routes: () => ({
    "GET /v1/models": () => ({ data: [{ id: "gpt-5.2", owned_by: "system" }] }),
    "POST /v1/responses": responsesRoute(),
    "POST /v1/chat/completions": chatRoute,
  }),
  effortIn: (body) => body.reasoning.effort,
  learns: [/Encrypted content is not/, /'reasoning.effort' is not supported with this model/],
  /** https://developers.openai.com/api/docs/guides/rate-limits */
  overflow: error(
    429,
    "Request too large for gpt-5.2 on tokens per min (TPM): Limit 30000, Requested 30704.",
    { code: "rate_limit_exceeded" },
  ),
  busy: error(429, "Rate limit reached on tokens per min (TPM). Please try again in 1.5s.", {
    code: "rate_limit_exceeded",
  }),
};

/** https://learn.microsoft.com/azure/foundry/openai/api-version-lifecycle */
export const azure = {
  ...openAi,
  title: "Azure OpenAI",
  admits: (headers) => bearer(headers) || headers["api-key"] === KEY,
  badKey: error(401, "Access denied due to invalid subscription key or wrong API endpoint.", { code: "401" }),
  routes: () => ({
    "GET /openai/v1/models": () => ({ data: [{ id: "gpt-5.2" }] }),
    "POST /openai/v1/responses": responsesRoute(),
  }),
  overflow: error(400, "Your input exceeds the context window of this model.", {
    code: "context_length_exceeded",
  }),
  /** https://learn.microsoft.com/azure/foundry/openai/how-to/quota */
  busy: error(
    429,
    "Your requests have exceeded the token rate limit.",
    { code: "RateLimitReached" },
    { "retry-after-ms": "1500" },
  ),
};
