const UNSEEN = /<(script|style|svg|template|noscript)\b[\s\S]*?(?:<\/\1\s*>|$)|<!--[\s\S]*?(?:-->|$)/gi;
const TAG = /<[/!a-z][^<>]*>/gi;
const BLOCK =
  /^<\/?(p|div|br|hr|h[1-6]|title|ul|ol|tr|pre|table|section|article|header|footer|dt|dd|blockquote)\b/i;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

/** A page's words, for a model to read. The result is never rendered, so this is no sanitizer. */
export function htmlToText(html: string): string {
  return html
    .replace(UNSEEN, "")
    .replace(TAG, spacingFor)
    .replace(/&(#x[\da-f]{1,5}|#\d{1,6}|[a-z]{2,4});/gi, (entity, name: string) =>
      name.startsWith("#") ? String.fromCodePoint(Number(`0${name.slice(1)}`)) : (ENTITIES[name] ?? entity),
    )
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

function spacingFor(tag: string): string {
  if (/^<li\b/i.test(tag)) return "\n- ";
  if (/^<\/t[dh]\b/i.test(tag)) return "\t";
  return BLOCK.test(tag) ? "\n" : "";
}
