import DOMPurify from "dompurify";
import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { common } from "./bridge.ts";
import { CopyButton } from "./controls.tsx";
import { highlight, type Piece } from "./highlight.ts";
import { fileOfLink, markdownBlocks } from "./markdown-blocks.ts";

export function Markdown({ text }: { text: string }): VNode {
  const blocks = useMemo(() => markdownBlocks(text), [text]);
  return (
    <div
      class="markdown"
      onClick={followFileLink}
      onKeyDown={(event) => event.key === "Enter" && followFileLink(event)}
    >
      {blocks.map((block, index) =>
        "html" in block ? <Prose key={index} html={block.html} /> : <Code key={index} {...block} />,
      )}
    </div>
  );
}

/** A second line of defence: the renderer makes no other markup than this. */
const allowed = {
  ALLOWED_TAGS:
    "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul".split(
      " ",
    ),
  ALLOWED_ATTR: ["href", "title", "start", "role", "tabindex", "data-file"],
  ADD_URI_SAFE_ATTR: ["start", "tabindex", "data-file"],
  ALLOWED_URI_REGEXP: /^https?:\/\//i,
  ALLOW_DATA_ATTR: false,
};

function Prose({ html }: { html: string }): VNode {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    element.current?.replaceChildren(
      DOMPurify.sanitize(html, { ...allowed, RETURN_DOM_FRAGMENT: true }) ?? "",
    );
  }, [html]);
  return <div ref={element} class="prose" />;
}

function Code({ code, language }: { code: string; language: string }): VNode {
  const coloured = useMemo(() => highlight(code, language).map(draw), [code, language]);
  return (
    <div class="code-block">
      <div class="code-tools">
        <span class="muted clipped">{language}</span>
        <CopyButton text={code} />
      </div>
      <pre>
        <code>{coloured}</code>
      </pre>
    </div>
  );
}

function draw(piece: Piece): ComponentChild {
  return typeof piece === "string" ? piece : <span class={piece.kind}>{piece.pieces.map(draw)}</span>;
}

function followFileLink({ target }: Event): void {
  const link = (target as Element).closest<HTMLElement>("[data-file]")?.dataset.file;
  if (link) common.act("openFile", fileOfLink(link));
}
