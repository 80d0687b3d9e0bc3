/** The makers that speak Chat Completions. A wording that they do not publish is as their users report it. */
import { chatEvents } from "../../support/model-events.ts";
import { chatFault } from "../../support/model-history.ts";
import { anywhere, bearer, error, KEY, prefixCache } from "../stand-in.ts";
import { toolFault } from "./openai.ts";

const answersIn = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const hasImage = (value) => anywhere(value, (part) => part.type === "image_url");
const unmarked = (value) =>
  JSON.parse(JSON.stringify(value, (name, each) => (name === "cache_control" ? undefined : each)));

/** `rules` gives a maker's own refusal, and `opening` and `firstCall` what it adds to an answer. */
function chatRoute({ rules, opening = () => ({}), firstCall = () => ({}), caches = () => true }) {
  const count = prefixCache();
  return {
    refusal(body) {
      const results = body.messages.filter(({ role }) => role === "tool");
      const fault =
        chatFault(body.messages, body.tools) ??
        (hasImage(results)
          ? "Invalid content part type: image_url"
          : toolFault((body.tools ?? []).map((tool) => tool.function.parameters)));
      return rules(body) ?? (fault && error(400, fault));
    },
    events({ text, calls, unsigned }, body) {
      const tool_calls = calls.map(({ id, name, args }, index) => ({
        index,
        id,
        function: { name, arguments: JSON.stringify(args) },
        ...(index === 0 && !unsigned && firstCall(body)),
      }));
      const usage = count(body.model, body.tools, unmarked(body.messages));
      const deltas = [opening(body), { content: text, tool_calls }];
      const { content, end } = chatEvents(
        { deltas, calls, usage: caches(body) ? usage : { ...usage, cached: undefined } },
        body,
      );
      return [...content, ...end];
    },
  };
}

const google = (code: number, message: string, details = []) => ({
  status: code,
  json: [{ error: { code, message, details } }],
});
const GEMINI_FIELDS = [
  "model",
  "messages",
  "stream",
  "stream_options",
  "tools",
  "reasoning_effort",
  "max_tokens",
];

/** https://ai.google.dev/gemini-api/docs/openai */
export const gemini = {
  title: "Gemini",
  models: { main: "gemini-3-pro", other: "gemini-3-flash" },
  window: 1_048_576,
  admits: (headers, path) =>
    path.includes("/openai/") ? bearer(headers) : headers["x-goog-api-key"] === KEY && !headers.authorization,
  badKey: google(400, "Please pass a valid API key"),
  routes: () => ({
    "GET /v1beta/openai/models": () => ({ data: [{ id: "models/gemini-3-pro", owned_by: "google" }] }),
    /** https://ai.google.dev/api/models */
    "GET /v1beta/models/gemini-3-pro": () => ({ inputTokenLimit: 1_048_576 }),
    "POST /v1beta/openai/chat/completions": chatRoute({
      firstCall: ({ model }) => ({ extra_content: { google: { thought_signature: model } } }),
      rules(body) {
        const keyword = ["exclusiveMinimum", "const", "$schema", "$ref", "additionalProperties"].find(
          (word) => anywhere(body.tools, (part) => word in part),
        );
        const unknown = Object.keys(body).find((name) => !GEMINI_FIELDS.includes(name)) ?? keyword;
        if (unknown)
          return google(400, `Invalid JSON payload received. Unknown name "${unknown}": Cannot find field.`);
        // https://ai.google.dev/gemini-api/docs/thought-signatures
        const turn = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "user"));
        const isSigned = ({ tool_calls }) =>
          [body.model, "skip_thought_signature_validator"].includes(
            tool_calls[0].extra_content?.google.thought_signature,
          );
        return answersIn({ messages: turn }).every(isSigned)
          ? undefined
          : google(400, "Function call is missing a thought_signature in functionCall parts.");
      },
    }),
  }),
  learns: [/Unknown name ..prompt_cache_key/],
  overflow: google(
    400,
    "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
  ),
  /** https://ai.google.dev/gemini-api/docs/rate-limits */
  busy: google(429, "You exceeded your current quota.", [
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "1.5s" },
  ]),
};

/** Pages are under https://openrouter.ai/docs/. */
export const openRouter = {
  title: "OpenRouter",
  models: { main: "anthropic/claude-new", other: "maker/other", blind: "maker/blind" },
  window: 200_000,
  admits: (headers, path) => path.endsWith("/models") || bearer(headers),
  badKey: error(401, "User not found.", { code: 401 }),
  routes: () => ({
    // guides/overview/models
    "GET /api/v1/models": () => ({
      data: Object.values(openRouter.models).map((id) => ({
        id,
        context_length: 200_000,
        architecture: { input_modalities: id.endsWith("blind") ? ["text"] : ["text", "image"] },
      })),
    }),
    "POST /api/v1/chat/completions": chatRoute({
      // guides/best-practices/reasoning-tokens
      opening: ({ model }) => ({
        reasoning_details: [{ type: "reasoning.text", index: 0, text: "Hmm.", signature: model }],
      }),
      // guides/best-practices/prompt-caching
      caches: ({ messages }) => anywhere(messages, (part) => part.cache_control),
      rules(body) {
        // api_reference/errors-and-debugging: this account has little credit.
        if (!(body.max_tokens <= 4000))
          return error(
            402,
            "This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens, but can only afford 4000.",
            { code: 402 },
          );
        const isForeign = answersIn(body).some(({ reasoning_details }) =>
          reasoning_details?.some(({ signature }) => signature !== body.model),
        );
        return isForeign ? error(400, "Invalid signature in thinking block") : undefined;
      },
    }),
  }),
  learns: [/can only afford/],
  overflow: error(400, "This endpoint's maximum context length is 200000 tokens.", { code: 400 }),
  /** api_reference/limits */
  busy: error(429, "Rate limit exceeded", { code: 429 }, { "retry-after": "1.5" }),
};

/** Pages are under https://api-docs.deepseek.com/. */
export const deepSeek = {
  title: "DeepSeek",
  models: { main: "deepseek-flash", other: "deepseek-v4-pro", blind: "deepseek-v4-pro" },
  window: 1_048_576,
  admits: bearer,
  badKey: error(401, "Authentication Fails"),
  routes: () => ({
    // api/list-models
    "GET /models": () => ({
      data: [
        { id: "deepseek-flash", context_window: 1_048_576, input_modalities: ["text", "image"] },
        { id: "deepseek-v4-pro", context_window: 1_048_576, input_modalities: ["text"] },
      ],
    }),
    "POST /chat/completions": chatRoute({
      opening: () => ({ reasoning_content: "Hmm." }),
      // guides/thinking_mode
      rules: (body) =>
        body.tools && answersIn(body).some(({ reasoning_content }) => !reasoning_content)
          ? error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
          : undefined,
    }),
  }),
  learns: [/must be passed back/],
  overflow: error(
    400,
    "This model's maximum context length is 1048576 tokens. Please reduce the length of the messages.",
  ),
  /** quick_start/rate_limit */
  busy: error(429, "Too many requests."),
  waitsMs: 1000,
};

const local = {
  models: { main: "coder", other: "plain", blind: "plain" },
  window: 32_768,
  admits: () => true,
};
const listing = (owned_by: string) => () => ({ data: ["coder", "plain"].map((id) => ({ id, owned_by })) });

/** https://docs.ollama.com/context-length and https://docs.ollama.com/api/openai-compatibility */
export const ollamaWith = (window: number) => ({
  ...local,
  title: "Ollama",
  window,
  routes() {
    const loaded = new Set<string>();
    return {
      "GET /v1/models": listing("library"),
      "POST /api/show": ({ model }) => ({
        capabilities: model === "coder" ? ["tools", "vision", "thinking"] : ["tools"],
        model_info: { "llama.context_length": 262_144 },
      }),
      "POST /api/generate": ({ model }) => loaded.add(model) && { done_reason: "load" },
      "GET /api/ps": () => ({
        models: [...loaded].map((model) => ({ name: `${model}:latest`, context_length: window })),
      }),
      "POST /v1/chat/completions": chatRoute({
        opening: () => ({ reasoning: "Hmm." }),
        caches: () => false,
        rules(body) {
          if (body.reasoning_effort && body.model !== "coder")
            return error(400, `"${body.model}" does not support thinking`);
          // The real one answers, having dropped the oldest messages.
          return JSON.stringify(body).length / 4 > window
            ? error(400, "The stand-in would have truncated this.")
            : undefined;
        },
      }),
    };
  },
  reportsNoCache: true,
  overflow: error(400, "the prompt is longer than the context length currently available to the model"),
  /** https://docs.ollama.com/faq */
  busy: error(503, "server busy, please try again.  maximum pending requests exceeded"),
  waitsMs: 250,
});

/** https://lmstudio.ai/docs/developer/rest/endpoints */
export const lmStudio = {
  ...local,
  title: "LM Studio",
  routes() {
    const loaded = new Set<string>();
    return {
      "GET /v1/models": listing("organization_owner"),
      "GET /api/v0/models": () => ({
        data: ["coder", "plain"].map((id) => ({
          id,
          type: id === "coder" ? "vlm" : "llm",
          max_context_length: 262_144,
          loaded_context_length: loaded.has(id) ? 32_768 : undefined,
        })),
      }),
      // https://lmstudio.ai/docs/developer/core/ttl-and-auto-evict: a request loads its model.
      "POST /v1/chat/completions": chatRoute({
        caches: () => false,
        rules: ({ model }) => void loaded.add(model),
      }),
    };
  },
  reportsNoCache: true,
  overflow: {
    status: 400,
    json: {
      error:
        "Trying to keep the first 40000 tokens when context the overflows. However, the model is loaded with context length of only 32768 tokens.",
    },
  },
  busy: error(429, "Too many requests."),
  waitsMs: 1000,
};

/** https://github.com/ggml-org/llama.cpp/blob/master/tools/server/README.md */
export const llamaCpp = {
  ...local,
  title: "llama.cpp",
  models: { main: "coder", other: "plain" },
  routes: () => ({
    "GET /v1/models": listing("llamacpp"),
    "GET /props": () => ({ default_generation_settings: { n_ctx: 32_768 }, modalities: { vision: true } }),
    "POST /v1/chat/completions": chatRoute({
      opening: () => ({ reasoning_content: "Hmm." }),
      rules: () => undefined,
    }),
  }),
  overflow: error(400, "request (40000 tokens) exceeds the available context size (32768 tokens)", {
    code: 400,
    type: "exceed_context_size_error",
  }),
  busy: error(503, "Loading model", { code: 503, type: "unavailable_error" }),
  waitsMs: 250,
};
