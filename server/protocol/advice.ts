/** An error's next step is written for a terminal. In the editor, such advice gives way to a button. */
import type { ErrorValue } from "./errors.ts";

const FOR_A_TERMINAL = /`forkpoint\b|(^|[\s`])--[a-z]|^The operation \w+ takes /;

/** Without the sentences that name a command or a flag of the command line. */
export function forEditor({ message, hint = "" }: Pick<ErrorValue, "message" | "hint">): {
  message: string;
  hint: string;
} {
  const sentences = hint.split(/(?<=[.?!])\s+(?=\p{Lu})/u);
  return { message, hint: sentences.filter((sentence) => !FOR_A_TERMINAL.test(sentence)).join(" ") };
}

/** The verbs that a hint tells a person to run. */
export function advisedVerbs(hint = ""): string[] {
  return Array.from(hint.matchAll(/`forkpoint ((?:note )?[a-z-]+)/g), ([, verb = ""]) => verb);
}
