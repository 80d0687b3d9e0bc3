/** What counts as a symbol in each language, by its grammar's nodes. */
import { posix } from "node:path";
import { bash } from "./bash.ts";
import { c, cpp } from "./c.ts";
import { cSharp } from "./c-sharp.ts";
import { css, json, toml, yaml } from "./data.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { component, javascript, tsx, typescript } from "./javascript.ts";
import { kotlin } from "./kotlin.ts";
import type { Language } from "./language.ts";
import { markdown } from "./markdown.ts";
import { php } from "./php.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";
import { rust } from "./rust.ts";
import { swift } from "./swift.ts";

export const languages: Language[] = [
  typescript,
  tsx,
  javascript,
  python,
  java,
  go,
  rust,
  c,
  cpp,
  cSharp,
  ruby,
  php,
  bash,
  kotlin,
  swift,
  component,
  css,
  json,
  yaml,
  toml,
  markdown,
];

export function languageOf(path: string, text: string): Language | undefined {
  const shebang = /^#!.*/.exec(text)?.[0] ?? "";
  return languageNamed(path) ?? languages.find(({ interpreter }) => interpreter?.test(shebang));
}

/** Whether a file's name leaves it possible that it holds symbols. */
export function mayBeSource(path: string): boolean {
  return languageNamed(path) !== undefined || posix.extname(path) === "";
}

function languageNamed(path: string): Language | undefined {
  const name = posix.basename(path).toLowerCase();
  return languages.find(({ files }) => files.test(name));
}
