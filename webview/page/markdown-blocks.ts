import MarkdownIt, { type Token } from "markdown-it";

/** A top-level part of a text. While the text streams in, only its last block changes. */
export type Block = { html: string } | { code: string; language: string };

/**
 * Renders what a model wrote. Its HTML stays text, an image becomes a link so that nothing is fetched, and a
 * link leads to the web or to a file of the folder, never to a command.
 */
export function markdownBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  let open: Token[] = [];
  for (const token of markdown.parse(text, {})) {
    open.push(token);
    if (token.level > 0 || token.nesting > 0) continue;
    const isCode = token.type === "fence" || token.type === "code_block";
    blocks.push(
      isCode
        ? { code: token.content.replace(/\n$/, ""), language: token.info.trim().split(/\s/, 1)[0] ?? "" }
        : { html: markdown.renderer.render(open, markdown.options, {}) },
    );
    open = [];
  }
  return blocks;
}

/** The file and line of a link such as `src/a.ts#L3` or `src/a.ts:3`. */
export function fileOfLink(link: string): { path: string; line?: number } {
  const [, path = link, line] = /^(.*?)(?:#L|:)([1-9]\d{0,8})[\w:-]*$/.exec(link) ?? [];
  return { path, line: line ? Number(line) : undefined };
}

const WEB = /^https?:\/\//i;
const FILE = /^(?!\.\.|.*\/\.\.)[^/\\:#?][^\\:]*(:\d+)*$/;

const markdown = new MarkdownIt({ html: false, linkify: true });
const { escapeHtml } = markdown.utils;

// Otherwise `main.py` and `README.md` would be taken for addresses.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (link) => WEB.test(link) || FILE.test(markdown.normalizeLinkText(link));
markdown.renderer.rules.link_open = (tokens, index) => anchor(tokens[index]?.attrGet("href"));
markdown.renderer.rules.image = (tokens, index) =>
  `${anchor(tokens[index]?.attrGet("src"))}${escapeHtml(tokens[index]?.content || "image")}</a>`;

/** Its tooltip is always where it leads, whatever title the text gave it. */
function anchor(target: unknown): string {
  const link = String(target);
  if (WEB.test(link)) return `<a href="${escapeHtml(link)}" title="${escapeHtml(link)}">`;
  const file = escapeHtml(markdown.normalizeLinkText(link));
  return `<a role="link" tabindex="0" data-file="${file}" title="${file}">`;
}
