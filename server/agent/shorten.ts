/** Keeps the start and the end of a long text, with a marker where the rest was. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = Math.floor(limit / 3);
  const marker = `\n[… truncated: ${text.length - limit} characters left out …]\n`;
  return wholeCharacters(text.slice(0, limit - tail) + marker + text.slice(text.length - tail));
}

/** Providers refuse a request that holds half a surrogate pair. */
export function wholeCharacters(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}
