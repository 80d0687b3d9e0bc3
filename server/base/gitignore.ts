/**
 * One line of an ignore file. Git matches bytes, not characters, so patterns and names are held as Latin-1
 * text. The `ignore` package is not used: it cannot judge a name apart from the folders above it, which
 * nested ignore files need, and it remembers every path that it was asked about.
 */
export interface IgnorePattern {
  negated: boolean;
  foldersOnly: boolean;
  /** Whether it matches `name`, which lies in the folders `above`, counted from the ignore file. */
  matches(above: readonly string[], name: string): boolean;
}

export type LetterCase = "sensitive" | "insensitive";

export function parseIgnoreFile(bytes: Uint8Array, letterCase: LetterCase): IgnorePattern[] {
  return Buffer.from(bytes)
    .toString("latin1")
    .replace(/^\xef\xbb\xbf/, "")
    .split(/\r?(?:\n|$)/)
    .filter((line) => !line.startsWith("#"))
    .flatMap((line) => parseLine(withoutTrailingSpaces(line), letterCase) ?? []);
}

/** An ignore file as it applies to one folder. */
export interface IgnoreLayer {
  patterns: IgnorePattern[];
  /** The folders from the ignore file down to this one. */
  above: string[];
}

/** The first layer with a pattern that matches decides, by the last such pattern. */
export function isIgnored(layers: IgnoreLayer[], name: string, kind: "folder" | "file"): boolean {
  for (const { patterns, above } of layers) {
    const last = patterns.findLast(
      (pattern) => (kind === "folder" || !pattern.foldersOnly) && pattern.matches(above, name),
    );
    if (last) return !last.negated;
  }
  return false;
}

/** Git folds ASCII letters only. */
export function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** Stands for any run of items: `*` among characters, `**` among names. */
const ANY = Symbol("any");
type Step = typeof ANY | ((item: string) => boolean);

const TOKEN = /\\.|\[[!^]?\]?(?:\[:[^\]]*:\]|\\.|[^\]\\])*\]|\*+|./gs;
const CLASS_MEMBER = /\[:([^\]]*):\]|(\\?.)(?:-(\\?.))?/gs;

const namedClasses = new Map([
  ["alnum", /[0-9A-Za-z]/],
  ["alpha", /[A-Za-z]/],
  ["blank", /[ \t]/],
  ["cntrl", /[^ -~\x80-\xff]/],
  ["digit", /[0-9]/],
  ["graph", /[!-~]/],
  ["lower", /[a-z]/],
  ["print", /[ -~]/],
  ["punct", /[!-/:-@[-`{-~]/],
  ["space", /[ \t\n\r]/],
  ["upper", /[A-Z]/],
  ["xdigit", /[0-9A-Fa-f]/],
]);

function withoutTrailingSpaces(line: string): string {
  let end = 0;
  for (let at = 0; at < line.length; at++) {
    if (line[at] === "\\") end = ++at + 1;
    else if (line[at] !== " ") end = at + 1;
  }
  return line.slice(0, end);
}

function parseLine(line: string, letterCase: LetterCase): IgnorePattern | undefined {
  const negated = line.startsWith("!");
  const foldersOnly = line.endsWith("/");
  const glob = line.slice(negated ? 1 : 0, foldersOnly ? -1 : undefined);
  const tokens = glob.replace(/^\//, "").match(TOKEN);
  // An open bracket or a last backslash makes the whole pattern match nothing.
  if (!tokens || tokens.some((token) => ["[", "[]", "[!]", "[^]", "\\"].includes(token))) return undefined;
  if (!glob.includes("/")) {
    const matchesName = nameTest(tokens, letterCase);
    return { negated, foldersOnly, matches: (_, name) => matchesName(name) };
  }
  const steps = splitAtSlashes(tokens).map((part): Step => {
    return /^\*\*+$/.test(part.join("")) ? ANY : nameTest(part, letterCase);
  });
  // A last `**` means all that is inside, and not the folder itself.
  if (steps.at(-1) === ANY) steps.push(() => true);
  const last = steps.at(-1) as (name: string) => boolean;
  // Most paths are ruled out by their name alone.
  return {
    negated,
    foldersOnly,
    matches: (above, name) => last(name) && matchesSteps(steps, [...above, name]),
  };
}

function splitAtSlashes(tokens: string[]): string[][] {
  const parts: string[][] = [[]];
  for (const token of tokens) {
    if (token === "/" || token === "\\/") parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

function nameTest(tokens: string[], letterCase: LetterCase): (name: string) => boolean {
  const literals = tokens.map((token) => {
    if (/^[*?[]/.test(token)) return undefined;
    if (token.startsWith("\\")) return token.slice(1);
    return letterCase === "insensitive" ? foldCase(token) : token;
  });
  const start = literals.slice(0, Math.max(0, literals.indexOf(undefined))).join("");
  const end = literals.slice(literals.lastIndexOf(undefined) + 1).join("");
  if (!literals.includes(undefined)) return (name) => name === end;
  const steps = tokens.map((token, at): Step => {
    if (token.startsWith("*")) return ANY;
    if (token.startsWith("[")) return classTest(token, letterCase);
    return (character) => token === "?" || character === literals[at];
  });
  // Most names are ruled out by the literal ends alone.
  return (name) => name.endsWith(end) && name.startsWith(start) && matchesSteps(steps, name);
}

function classTest(token: string, letterCase: LetterCase): (character: string) => boolean {
  const negated = /^\[[!^]/.test(token);
  const members = [...token.slice(negated ? 2 : 1, -1).matchAll(CLASS_MEMBER)];
  if (members.some(([, name]) => name !== undefined && !namedClasses.has(name))) return () => false;
  // Where git ignores case it folds the name, and tries the capital letter only in ranges and named classes.
  const spellings = (character: string): string[] =>
    letterCase === "insensitive" && /[a-z]/.test(character)
      ? [character, character.toUpperCase()]
      : [character];
  const holds = (character: string): boolean =>
    members.some(([, name, first = "", last]) => {
      if (name !== undefined) return spellings(character).some((one) => namedClasses.get(name)?.test(one));
      if (character === first.slice(-1)) return true;
      return last && spellings(character).some((one) => one >= first.slice(-1) && one <= last.slice(-1));
    });
  return (character) => holds(character) !== negated;
}

/** It goes back only to the last wildcard, so no pattern can make it take exponential time. */
function matchesSteps(steps: readonly Step[], items: ArrayLike<string>): boolean {
  let step = 0;
  let wildcard: { step: number; at: number } | undefined;
  for (let at = 0, item = items[0]; item !== undefined; item = items[at]) {
    const next = steps[step++];
    if (next === ANY) wildcard = { step, at };
    else if (next?.(item)) at++;
    else if (wildcard) [step, at] = [wildcard.step, ++wildcard.at];
    else return false;
  }
  return steps.slice(step).every((rest) => rest === ANY);
}
