import { blank, type Declared, type Scanned } from "./language.ts";

export const markdown: Scanned = {
  family: "markdown",
  files: /\.(md|mdx|markdown)$/,
  comment: /<!--[\s\S]*?(?:-->|$)/,
  scan,
};

const FRONT_MATTER = /^---\r?\n[^]*?\n---(?=\r?\n|$)/;

/** A heading reaches to the next one of its level or above. */
async function scan(text: string): Promise<Declared[]> {
  const { default: MarkdownIt } = await import("markdown-it");
  const tokens = new MarkdownIt({ html: true })
    .disable("inline")
    .parse(text.replace(FRONT_MATTER, blank), {});
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ 0: end, index }) => index + end.length)];
  const headings = tokens.flatMap(({ type, tag, map, level }, at) => {
    const name = tokens[at + 1]?.content;
    return type === "heading_open" && level === 0 && map && name
      ? { name, tag, start: starts[map[0]] ?? 0, after: starts[map[1]] ?? text.length }
      : [];
  });
  return headings.map(({ name, tag, start, after }, at) => {
    let next = at + 1;
    while ((headings[next]?.tag ?? "") > tag) next++;
    const end = start + text.slice(start, headings[next]?.start).trimEnd().length;
    return {
      kind: "heading",
      name,
      start,
      nameStart: start + Math.max(0, text.slice(start, after).indexOf(name)),
      bodyStart: Math.min(after, end),
      end,
    };
  });
}
