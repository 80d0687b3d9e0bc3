/** Text from a person, a file or a model passes through here so that it stays text. */
import { type SkippedPath, skipReasons } from "../server/protocol/snapshot.ts";

const ZERO_WIDTH_SPACE = "\u200b";

/** For notifications and input boxes, which turn `[text](command:…)` into a link. */
export function plain(text: string): string {
  return text.replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}

/** For pickers and the status bar, which turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll(/\$\((?=[\w~-]+\))/g, "\\$(");
}

/** One item a line, up to a number that fits a dialog. */
export function listed(items: string[], limit = 10): string {
  const rest = items.length - limit;
  return [...items.slice(0, limit), ...(rest > 0 ? [`… and ${rest.toLocaleString("en")} more`] : [])].join(
    "\n",
  );
}

export function skipText({ path, reason }: SkippedPath): string {
  return `${path} (${skipReasons[reason]})`;
}

export function clock(time: number): string {
  return new Date(time).toLocaleTimeString();
}
