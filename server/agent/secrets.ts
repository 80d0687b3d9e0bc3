import type { ModelAccess } from "../protocol/caller.ts";

export const HIDDEN = "[key hidden]";

/** What people give a local server as a key: something short, or a plain word. Hiding those would garble text. */
const PLACEHOLDER = /^(.{0,7}|[a-z]{1,12}|lm-studio|not-needed|(sk-)?no-key-required)$/i;

export function secretsOf({ endpoints, env }: ModelAccess): string[] {
  const keys = [...endpoints.map(({ key }) => key), env.OPENAI_API_KEY].map((key) => key?.trim() ?? "");
  return [...new Set(keys)].filter((key) => !PLACEHOLDER.test(key));
}

/** A copy of plain data with each secret hidden in every string. */
export function withoutSecrets<Value>(value: Value, secrets: readonly string[]): Value {
  if (secrets.length === 0) return value;
  const hide = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  return JSON.parse(JSON.stringify(value), (_key, part: unknown) =>
    typeof part === "string" ? hide(part) : part,
  ) as Value;
}
