/**
 * The one table of what differs between providers. What a server refuses in a request is not here: it is learned
 * from the refusal, which also works behind a gateway.
 */
import type { ModelInfo } from "./caller.ts";
import type { Provider } from "./conversation.ts";

export const efforts = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export interface Preset {
  title: string;
  /** `NAME` stands for a part that each customer has their own of. */
  baseUrl: string;
  /** Matches the host and port of its addresses. */
  host?: RegExp;
  /** What its list of models says under `owned_by`, which gives it away at any address. */
  owner?: string;
  /** What a new thread speaks, unless the endpoint names an API. */
  speaks: Pick<Provider, "api" | "stateless">;
  key: "required" | "optional" | "none";
  /** Where it tells what the list of models does not. */
  probe?: "gemini" | "ollama" | "lmStudio" | "llamaCpp";
  /** For a provider that tells nothing of its models. The first match counts. */
  families?: [name: RegExp, facts: Pick<ModelInfo, "contextTokens" | "images">][];
  /** What to ask for, where the list does not give the names to send. */
  modelName?: string;
  /** It drops the oldest messages of a request that is too long, and says nothing. */
  truncates?: true;
  /** Set where the window is the user's to choose: how to get a larger one. */
  raiseWindow?: string;
}

/** The most input that each takes, which is less than the window that it shares with the answer. */
const openAiFamilies: NonNullable<Preset["families"]> = [
  [/^gpt-5(\.[1-3])?-chat/, { contextTokens: 111_000, images: true }],
  [/^gpt-5(\.[1-3])?(-|$)|^gpt-5\.\d+-(mini|nano)/, { contextTokens: 272_000, images: true }],
  [/^gpt-(5\.|6)/, { contextTokens: 922_000, images: true }],
  [/^gpt-4\.1/, { contextTokens: 1_014_000, images: true }],
  [/^gpt-4o/, { contextTokens: 111_000, images: true }],
  [/^o3-mini/, { contextTokens: 200_000, images: false }],
  [/^o[134]/, { contextTokens: 200_000, images: true }],
];

export const presets: Preset[] = [
  {
    title: "VS Code's models",
    baseUrl: "",
    speaks: { api: "editor" },
    key: "none",
    truncates: true,
  },
  {
    title: "OpenAI",
    baseUrl: "https://api.openai.com/v1",
    host: /^(\w+\.)?api\.openai\.com$/,
    speaks: { api: "responses", stateless: true },
    key: "required",
    families: openAiFamilies,
  },
  {
    title: "Anthropic",
    baseUrl: "https://api.anthropic.com/v1",
    host: /^api\.anthropic\.com$/,
    speaks: { api: "anthropic" },
    key: "required",
  },
  {
    title: "Gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    host: /^generativelanguage\.googleapis\.com$/,
    speaks: { api: "chat" },
    key: "required",
    probe: "gemini",
    families: [[/^gemini/, { images: true }]],
  },
  {
    title: "OpenRouter",
    baseUrl: "https://openrouter.ai/api/v1",
    host: /^openrouter\.ai$/,
    speaks: { api: "chat" },
    key: "required",
  },
  {
    title: "DeepSeek",
    baseUrl: "https://api.deepseek.com",
    host: /^api\.deepseek\.com$/,
    speaks: { api: "chat" },
    key: "required",
  },
  {
    title: "Azure OpenAI",
    baseUrl: "https://NAME.openai.azure.com/openai/v1",
    host: /\.(openai|services\.ai|cognitiveservices)\.azure\.com$/,
    speaks: { api: "responses", stateless: true },
    key: "required",
    families: [[/^gpt-4\.1/, { contextTokens: 300_000, images: true }], ...openAiFamilies],
    modelName: "The deployment's name",
  },
  {
    title: "Ollama",
    baseUrl: "http://127.0.0.1:11434/v1",
    host: /:11434$/,
    owner: "library",
    speaks: { api: "chat" },
    key: "none",
    probe: "ollama",
    truncates: true,
    raiseWindow:
      "Raise the context length in Ollama's settings, or start it with OLLAMA_CONTEXT_LENGTH=32768.",
  },
  {
    title: "LM Studio",
    baseUrl: "http://127.0.0.1:1234/v1",
    host: /:1234$/,
    owner: "organization_owner",
    speaks: { api: "chat" },
    key: "optional",
    probe: "lmStudio",
    truncates: true,
    raiseWindow: "Load the model again in LM Studio, with a context length of 32768.",
  },
  {
    title: "llama.cpp",
    baseUrl: "http://127.0.0.1:8080/v1",
    owner: "llamacpp",
    speaks: { api: "chat" },
    key: "optional",
    probe: "llamaCpp",
    raiseWindow: "Start llama-server with -c 32768.",
  },
];

export function presetAt(baseUrl: string): Preset | undefined {
  const host = URL.canParse(baseUrl) ? new URL(baseUrl).host : "";
  return presets.find((preset) => (baseUrl === "" ? preset.baseUrl === "" : preset.host?.test(host)));
}
