import type { Author } from "../server/protocol/records.ts";
import { type SkippedPath, skipReasons } from "../server/protocol/snapshot.ts";

/** Words for people. Text from a person, a file or a model passes through here so that it stays text. */

const ZERO_WIDTH_SPACE = "\u200b";

/** For notifications and input boxes, which turn `[text](command:…)` into a link. */
export function plain(text: string): string {
  return text.replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}

/** For pickers and the status bar, which turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll(/\$\((?=[\w~-]+\))/g, "\\$(");
}

export function oneLine(text: string, length = 100): string {
  const characters = Array.from(
    text
      .slice(0, length * 10)
      .trim()
      .replaceAll(/\s+/g, " "),
  );
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The parts that are there, as one line. */
export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** One item a line, up to a number that fits a dialog. */
export function listed(items: string[], limit = 10): string {
  const rest = items.length - limit;
  return [...items.slice(0, limit), ...(rest > 0 ? [`… and ${rest.toLocaleString("en")} more`] : [])].join(
    "\n",
  );
}

/** The first few items, as part of a sentence. */
export function inSentence(items: string[]): string {
  return listed(items, 3).replaceAll("\n…", "").replaceAll("\n", ", ");
}

export function skipText({ path, reason }: SkippedPath): string {
  return `${path} (${skipReasons[reason]})`;
}

export function authorName(author: Author): string {
  if (author.type !== "agent") return author.type === "git" ? "Git" : "You";
  return author.model ? `${author.name} (${author.model})` : author.name;
}

export function ago(time: number): string {
  const elapsed = Date.now() - time;
  const [unit, length] = timeUnits.find(([, each]) => elapsed >= each) ?? [];
  return length ? `${Math.floor(elapsed / length)}${unit} ago` : "just now";
}

export const DAY_MS = 86_400_000;

const timeUnits = [
  ["y", 365 * DAY_MS],
  ["mo", 30 * DAY_MS],
  ["d", DAY_MS],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;
