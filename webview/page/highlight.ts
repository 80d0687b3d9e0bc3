import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";

/** Text, or pieces of one kind, such as a keyword. It is never markup. */
export type Piece = string | { kind: string; pieces: Piece[] };

/** A block that streams in is coloured again with each chunk, so a longer one stays plain. */
export const MAX_COLOURED_LENGTH = 10_000;

/** Splits code into pieces to colour. A language that is not named, or not known, is not guessed. */
export function highlight(code: string, language: string): Piece[] {
  if (code.length > MAX_COLOURED_LENGTH || !lowlight.registered(language)) return [code];
  return lowlight.highlight(language, code, { prefix: "code-" }).children.map(pieceOf);
}

const lowlight = createLowlight({
  bash,
  cpp,
  csharp,
  css,
  diff,
  go,
  ini,
  java,
  json,
  php,
  python,
  ruby,
  rust,
  sql,
  typescript,
  xml,
  yaml,
});
lowlight.registerAlias({ bash: "shell", cpp: "c", typescript: ["javascript", "js", "jsx", "mjs", "cjs"] });

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function pieceOf(node: Node): Piece {
  if (node.type !== "element") return node.type === "text" ? node.value : "";
  return { kind: [node.properties.className].flat().join(" "), pieces: node.children.map(pieceOf) };
}
