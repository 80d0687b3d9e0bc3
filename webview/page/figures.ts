import { joined } from "../../server/protocol/phrases.ts";
import type { Usage } from "../../server/protocol/records.ts";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function briefTokens(tokens: number): string {
  return compact.format(tokens);
}

/** `12.4K in · 11K cached (89%) · 310 out`, with only what the provider reported. */
export function briefUsage({ input, cached, output }: Usage): string {
  const part = (tokens: number | null, word: string): string | false =>
    tokens !== null && `${briefTokens(tokens)} ${word}`;
  const share = input && cached ? ` (${Math.floor((100 * cached) / input)}%)` : "";
  return joined(part(input, "in"), part(cached, `cached${share}`), part(output, "out"));
}

export function exactUsage({ input, cached, output }: Usage): string {
  const figure = (tokens: number | null): string => tokens?.toLocaleString("en") ?? "not reported";
  return `Input tokens: ${figure(input)}\nOf those, saved by the provider's cache: ${figure(cached)}\nOutput tokens: ${figure(output)}`;
}

export function duration(ms: number): string {
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function exactTime(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}
