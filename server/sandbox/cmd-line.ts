/**
 * cmd runs only the first line that it is given. A batch file would not do either: it ends at its first `npm`,
 * which is a batch file too. So the lines are joined into one.
 */
import { Failure } from "../protocol/errors.ts";

const COMMENT = /^(@?rem(\s|$)|::|$)/i;

export function asOneCmdLine(command: string): string {
  const lines = command
    .replace(/\^\r?\n/g, "")
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => !COMMENT.test(line));
  if (lines.length < 2) return lines[0] ?? command;
  refuseWhatNeedsLines(lines);
  // An `if` or a `for` would take all that follows it for its body. A block has no `&` at either end.
  let [joined, depth, isWrapped] = ["", 0, false];
  for (const line of lines) {
    if (joined !== "") joined += /(&&|\||\()$/.test(joined) || line.startsWith(")") ? " " : "&";
    if (depth === 0 && /^@?(if|for)\s/i.test(line)) [joined, isWrapped] = [`${joined}(`, true];
    joined += line;
    depth += Number(line.endsWith("(")) - Number(line.startsWith(")"));
    if (depth === 0 && isWrapped) [joined, isWrapped] = [`${joined})`, false];
  }
  return joined;
}

function refuseWhatNeedsLines(lines: string[]): void {
  if (lines.some((line) => line.split('"').length % 2 === 0)) {
    const hint = "Write the text to a file, and give the command that file.";
    throw new Failure("invalid_argument", "On Windows, a quoted text cannot span lines.", hint);
  }
  // All variables of a line are filled in before any of it runs.
  const variable = /^set\s+(?:\/a\s+)?"?(\w+)=.*\n[^]*%\1%/im.exec(lines.join("\n"))?.[1];
  if (variable !== undefined) {
    const problem = `On Windows, %${variable}% cannot be read in the command that sets it.`;
    throw new Failure("invalid_argument", problem, "Write its value in its place, or run a .cmd file.");
  }
}
