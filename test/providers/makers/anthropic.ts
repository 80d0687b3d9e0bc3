/** Anthropic. Pages are under https://platform.claude.com/docs/en/. */
import { createHash } from "node:crypto";
import { KEY } from "../stand-in.ts";

const refuse = (message: string, status = 400, type = "invalid_request_error", headers = {}) => ({
  status,
  headers,
  json: { type: "error", error: { type, message } },
});
const unmarked = (value) =>
  JSON.stringify(value, (name, each) => (name === "cache_control" ? undefined : each));
/** build-with-claude/preserved-thinking: a block is bound to the model, and to all that came before it. */
const signatureOver = ({ model, system, tools, messages }, count = messages.length) =>
  createHash("sha1")
    .update(unmarked([model, system, tools, messages.slice(0, count)]))
    .digest("hex");

/** api/models/list */
const about = (id: string, { adaptive = true, sees = true, max_tokens = 128_000 } = {}) => ({
  id,
  max_input_tokens: 1_000_000,
  max_tokens,
  capabilities: {
    image_input: { supported: sees },
    thinking: {
      supported: true,
      types: { adaptive: { supported: adaptive }, enabled: { supported: !adaptive } },
    },
  },
});
const models = [
  about("claude-new"),
  about("claude-old", { adaptive: false, max_tokens: 8192 }),
  about("claude-blind", { sees: false }),
];

function fault(body) {
  const { max_tokens, thinking, tools = [], system, messages } = body;
  const model = models.find(({ id }) => id === body.model);
  // api/messages
  if (!(max_tokens <= model.max_tokens))
    return `max_tokens: ${max_tokens} > ${model.max_tokens}, which is the maximum allowed`;
  if (
    tools.some(
      ({ input_schema: schema }) => schema.type !== "object" || schema.anyOf || schema.oneOf || schema.allOf,
    )
  )
    return "input_schema does not support oneOf, allOf, or anyOf at the top level";
  // build-with-claude/thinking-troubleshooting
  if (thinking && !model.capabilities.thinking.types[thinking.type]?.supported)
    return `"thinking.type.${thinking.type}" is not supported for this model.`;
  if (
    thinking?.type === "enabled" &&
    !(thinking.budget_tokens >= 1024 && thinking.budget_tokens < max_tokens)
  )
    return "budget_tokens is out of range";
  // build-with-claude/prompt-caching
  const blocks = [...system, ...messages.flatMap(({ content }) => content)];
  if (blocks.filter((block) => block.cache_control).length > 4)
    return "A maximum of 4 blocks with cache_control may be provided.";
  if (blocks.some((block) => block.type === "text" && !block.text.trim()))
    return "text content blocks must be non-empty";
  let open = [];
  for (const [at, { role, content }] of messages.entries()) {
    if (role !== (at % 2 ? "assistant" : "user")) return "roles must alternate";
    // agents-and-tools/tool-use/handle-tool-calls
    if (open.some((id, place) => content[place]?.tool_use_id !== id))
      return "`tool_use` ids were found without `tool_result` blocks immediately after";
    open = content.filter(({ type }) => type === "tool_use").map(({ id }) => id);
    if (open.some((id) => !/^[\w-]+$/.test(id))) return "tool_use.id: String should match pattern";
    if (content.some(({ type, signature }) => type === "thinking" && signature !== signatureOver(body, at)))
      return `messages.${at}.content.0: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`;
  }
  return messages.at(-1).role === "user" ? undefined : "The conversation must end with a user message.";
}

export function messagesRoute() {
  const written = new Set();
  /** build-with-claude/prompt-caching: only a mark writes, and each looks back 20 blocks for what was written. */
  const count = ({ model, tools, system, messages }) => {
    const blocks = [...system, ...messages.flatMap(({ content }) => content)];
    const upTo = (at) => unmarked([model, tools, blocks.slice(0, at + 1)]);
    const tokens = (at) => (at < 0 ? 0 : Math.ceil(upTo(at).length / 4));
    const marks = blocks.flatMap((block, at) => (block.cache_control ? [at] : []));
    const read = tokens(
      blocks.findLastIndex(
        (_, at) => marks.some((mark) => mark >= at && mark - at < 20) && written.has(upTo(at)),
      ),
    );
    for (const mark of marks) written.add(upTo(mark));
    const marked = tokens(marks.at(-1) ?? -1);
    return {
      input_tokens: tokens(blocks.length) - marked,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: marked - read,
      output_tokens: 1,
    };
  };
  return {
    refusal: (body) => fault(body) && refuse(fault(body)),
    /** build-with-claude/streaming */
    events({ text, calls, finish }, body) {
      const blocks = [
        ...(body.thinking
          ? [
              [
                { type: "thinking", thinking: "", signature: "" },
                { type: "thinking_delta", thinking: "Hmm." },
                { type: "signature_delta", signature: signatureOver(body) },
              ],
            ]
          : []),
        ...(text
          ? [
              [
                { type: "text", text: "" },
                { type: "text_delta", text },
              ],
            ]
          : []),
        ...calls.map(({ id, name, args, json = JSON.stringify(args) }) => [
          { type: "tool_use", id, name, input: {} },
          ...[json.slice(0, 5), json.slice(5)].map((partial_json) => ({
            type: "input_json_delta",
            partial_json,
          })),
        ]),
      ];
      return [
        { type: "message_start", message: { role: "assistant", content: [], usage: count(body) } },
        { type: "ping" },
        ...blocks.flatMap(([content_block, ...deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
        {
          type: "message_delta",
          delta: { stop_reason: finish ?? (calls.length > 0 ? "tool_use" : "end_turn") },
          usage: { input_tokens: null, output_tokens: 5 },
        },
        { type: "message_stop" },
      ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    },
  };
}

export const anthropic = {
  title: "Anthropic",
  models: { main: "claude-new", other: "claude-old", blind: "claude-blind" },
  window: 1_000_000,
  /** api/overview */
  admits: (headers) => headers["x-api-key"] === KEY && headers["anthropic-version"] === "2023-06-01",
  badKey: refuse("invalid x-api-key", 401, "authentication_error"),
  routes: () => ({
    "GET /v1/models": () => ({ data: models, has_more: false }),
    ...Object.fromEntries(models.map((model) => [`GET /v1/models/${model.id}`, () => model])),
    "POST /v1/messages": messagesRoute(),
  }),
  effortIn: (body) => body.output_config.effort,
  /** build-with-claude/context-windows */
  overflow: refuse("prompt is too long: 1213462 tokens > 1000000 maximum"),
  /** api/rate-limits */
  busy: refuse("This request would exceed your organization's rate limit.", 429, "rate_limit_error", {
    "retry-after": "1.5",
  }),
};
