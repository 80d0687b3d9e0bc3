import { isDeepStrictEqual } from "node:util";
import type { ApprovalRule } from "../protocol/caller.ts";

/** Outside quotes, the shell puts file names or the home folder in its place, which nobody has seen. */
const EXPANDS = /^(?:[^"']|"[^"]*"|'[^']*')*?(?:[*?]|(?<=^|[=:])~)/;

/** With this, `git diff` and `git log` overwrite any file. So a star never stands for it. */
const WRITES_A_FILE = /^--output(=|$)/;

/** A separator, or a word that neither sh nor cmd expands into a command. */
const TOKEN =
  /[ \t]*(?:(&&|\|\||[;|\n])|2>&1(?=[\s;|]|&&|$)|((?:[\p{L}\p{N}_./:@+,=*?~-]|"[^"$`\\!%\n]*"|'[^'"&|<>^%\n]*')+)(?=[\s;|]|&&|$))/uy;

/** To cmd a semicolon ends no command and a single quote joins no words, so it sees other commands than sh. */
const MISREAD_BY_CMD = /^(?:[^"';]|"[^"]*")*[';]/;

/** True only if the line is a plain chain of commands, and a rule covers every one of them. */
export function commandAllowed(
  line: string,
  rules: readonly ApprovalRule[],
  platform = process.platform,
): boolean {
  if (rulesForCommand(line, platform).some((own) => rules.some((rule) => isDeepStrictEqual(rule, own))))
    return true;
  const patterns = rules
    .filter(({ kind }) => kind === "command")
    .map(({ pattern }) => splitChain(pattern, platform));
  const covered = (words: string[]): boolean =>
    !words.some(expands) && patterns.some((chain) => chain?.length === 1 && matches(words, chain[0] ?? []));
  return splitChain(line, platform)?.every(covered) ?? false;
}

/** The rule that lets this very line run again. Its parts get none, since `cd` or a pipe changes what they do. */
export function rulesForCommand(line: string, platform = process.platform): ApprovalRule[] {
  const [first, ...others] = splitChain(line, platform) ?? [];
  if (!first || [first, ...others].flat().some(expands)) return [];
  return [{ kind: "command", pattern: others.length > 0 ? line.trim() : first.join(" ") }];
}

/** Whether a pattern is one plain command or a whole line of them, as a rule must be to match anything. */
export function isCommandPattern(pattern: string): boolean {
  const chain = splitChain(pattern, process.platform);
  return chain?.length === 1 ? chain[0]?.[0] !== "*" : rulesForCommand(pattern).length > 0;
}

/** The words of each command, or undefined if there is a substitution, a redirection or any other syntax. */
function splitChain(line: string, platform: NodeJS.Platform): string[][] | undefined {
  if (platform === "win32" && MISREAD_BY_CMD.test(line)) return undefined;
  const text = line.trim();
  const chain: string[][] = [[]];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length; ) {
    const token = TOKEN.exec(text);
    if (!token) return undefined;
    if (token[1]) chain.push([]);
    else if (token[2]) chain.at(-1)?.push(token[2]);
  }
  const commands = chain.filter((words) => words.length > 0);
  return commands.length > 0 ? commands : undefined;
}

function matches(words: string[], pattern: string[]): boolean {
  const fixed = pattern.at(-1) === "*" ? pattern.slice(0, -1) : pattern;
  const further = words.slice(fixed.length);
  if (fixed === pattern ? further.length > 0 : further.some(writesAFile)) return false;
  return fixed.every((word, at) => word === words[at]);
}

function writesAFile(word: string): boolean {
  return WRITES_A_FILE.test(word.replace(/["']/g, ""));
}

function expands(word: string): boolean {
  return EXPANDS.test(word);
}
