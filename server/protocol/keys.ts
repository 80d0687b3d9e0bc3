/** Local servers take placeholders such as `none`, which other text holds by chance. */
const SHORTEST_KEY = 8;

/** Whether the value of an environment variable holds a provider's key. */
export function holdsKey(value: string | undefined, keys: readonly (string | undefined)[]): boolean {
  return keys.some((key = "") => key.trim().length >= SHORTEST_KEY && value?.includes(key.trim()));
}
