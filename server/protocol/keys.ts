/** Local servers take placeholders such as `none`, which other text holds by chance. */
const SHORTEST_KEY = 8;

/** Whether the value of an environment variable holds a provider's key. */
export function holdsKey(value: string | undefined, keys: readonly (string | undefined)[]): boolean {
  return keys.some((key = "") => key.trim().length >= SHORTEST_KEY && value?.includes(key.trim()));
}

export const HIDDEN = "[key hidden]";
export const PURGED = "[purged]";

/** What people give a local server as a key: something short, or a plain word. Hiding those would garble text. */
const PLACEHOLDER = /^(.{0,7}|[a-z]{1,12}|lm-studio|not-needed|(sk-)?no-key-required)$/i;

const KEY_VARIABLES = [
  "OPENAI_API_KEY",
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CODEX_API_KEY",
  "GEMINI_API_KEY",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "COPILOT_GITHUB_TOKEN",
];

/** The providers' keys that a caller brings, and those of other agents in its environment. */
export function keysOf({
  endpoints = [],
  env = {},
}: {
  endpoints?: { key?: string }[];
  env?: Partial<Record<string, string>>;
}): string[] {
  const keys = [...endpoints.map(({ key }) => key), ...KEY_VARIABLES.map((name) => env[name])];
  return [...new Set(keys.map((key) => key?.trim() ?? ""))].filter((key) => !PLACEHOLDER.test(key));
}

export function withoutKeys(text: string, keys: Iterable<string>): string {
  let rest = text;
  for (const key of keys) rest = rest.replaceAll(key, HIDDEN);
  return rest;
}
