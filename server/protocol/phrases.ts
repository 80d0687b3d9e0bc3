/** The words and icons that the editor's views, its pages and the command line share. */
import type { ContextUse } from "./conversation.ts";
import type { ModelCheck } from "./operations/turns.ts";
import type { Author, OperationRecord } from "./records.ts";
import type { CaptureInfo, ThreadInfo } from "./views.ts";

/** The title of the progress in which `bisect` counts its runs. */
export const BISECTING = "Bisecting";

export const DAY_MS = 86_400_000;

export function oneLine(text: string, length = 100): string {
  const words = text.slice(0, length * 10).trim();
  return clipped(words.replaceAll(/\s+/g, " "), length);
}

/** At most `length` characters, the last of which is an ellipsis if any were cut. */
export function clipped(text: string, length: number): string {
  const characters = Array.from(text);
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

/** The start of a text that is to be stored. No ASCII word is cut, since a purge finds only the whole of a secret. */
export function wholeWords(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[!-~]*$/, "")}…` : text;
}

export function byteSize(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

/** Ids are shown by their first characters, which every operation accepts. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** A capture in a few words: its label, or else what kind it is. */
export function captureTitle({ kind, label }: Pick<CaptureInfo, "kind" | "label">): string {
  return label?.trim().split(/\r?\n/, 1)[0] || kindTitles[kind];
}

/** A capture as a sentence names it: `"Add a login form" (3fa9c1d2)`. */
export function mention(capture: Pick<CaptureInfo, "id" | "kind" | "label">): string {
  return `"${clipped(captureTitle(capture), 50).replace(/ …$/, "…")}" (${shortId(capture.id)})`;
}

/** An entry of the operation log. An undo or a redo carries the summary of what it reversed. */
export function operationTitle({
  name,
  summary,
  reverses,
}: Pick<OperationRecord, "name" | "summary" | "reverses">): string {
  return reverses ? `${name}: ${summary}` : summary;
}

export function noteTitle({ text }: { text: string }, length?: number): string {
  return oneLine(withoutMarks(text), length);
}

/** A note's Markdown for a place that cannot render it: without the marks of bold text and of code. */
export function withoutMarks(markdown: string): string {
  return markdown.replaceAll(
    /`([^`\n]+)`|(?<![\w*])\*\*(?!\s)([^*\n]+)(?<!\s)\*\*(?![\w*])/g,
    (_, code: string | undefined, bold: string) => code ?? withoutMarks(bold),
  );
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The parts that are there, as one line. */
export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function authorName(author: Author): string {
  if (author.type !== "agent") return author.type === "git" ? "Git" : (author.owner ?? "You");
  return `${author.owner ? `${author.owner}'s ` : ""}${author.name}${author.model ? ` (${author.model})` : ""}`;
}

export function ago(time: number): string {
  const elapsed = Date.now() - time;
  const [unit, length] = timeUnits.find(([, each]) => elapsed >= each) ?? [];
  return length ? `${Math.floor(elapsed / length)}${unit} ago` : "just now";
}

/** The name of a codicon. */
export function captureIconName({ kind, outcome }: Pick<CaptureInfo, "kind" | "outcome">): string {
  if (outcome?.status === "failed") return "error";
  return outcome && outcome.status !== "completed" ? "debug-stop" : kindIcons[kind];
}

export function threadIconName({ status, current }: Pick<ThreadInfo, "status" | "current">): string {
  return { active: current ? "target" : "git-branch", abandoned: "circle-slash", shipped: "rocket" }[status];
}

const timeUnits = [
  ["y", 365 * DAY_MS],
  ["mo", 30 * DAY_MS],
  ["d", DAY_MS],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

const kindTitles: Record<CaptureInfo["kind"], string> = {
  start: "Start",
  manual: "Capture",
  edits: "Your edits",
  unsaved: "Unsaved text",
  step: "Step",
  turn: "Turn",
  note: "Note",
  restore: "Restore",
  revert: "Revert",
  carry: "Carried files",
  git: "Git moved",
  auto: "Automatic capture",
};

const kindIcons: Record<CaptureInfo["kind"], string> = {
  start: "circle-large",
  manual: "bookmark",
  edits: "edit",
  unsaved: "save",
  step: "circle-small-filled",
  turn: "comment",
  note: "note",
  restore: "history",
  revert: "discard",
  carry: "arrow-right",
  git: "git-commit",
  auto: "clock",
};

/** The first few items, as part of a sentence. */
export function inSentence(items: string[]): string {
  const rest = items.length - 3;
  return items.slice(0, 3).join(", ") + (rest > 0 ? ` and ${rest.toLocaleString("en")} more` : "");
}

/** A command as a person would type it, for showing only. */
export function shownCommand(words: readonly string[]): string {
  return words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ");
}

export function contextSummary({ used, window }: ContextUse): string {
  if (window === undefined) return `Context: ${count(used, "token")}, of a window that is not known`;
  return `Context: ${used.toLocaleString("en")} of ${count(window, "token")} (${Math.round((100 * used) / window)}%)`;
}

export function checkSummary({
  model,
  provider,
  durationMs,
  callsTools,
  contextTokens,
  images,
}: ModelCheck): string {
  return [
    `${model}${provider.baseUrl && ` at ${provider.baseUrl}`} answered in ${durationMs} ms${callsTools ? ", and called a tool" : ""}.`,
    contextTokens
      ? `Its context window is ${count(contextTokens, "token")}.`
      : "Its context window is not known.",
    ...(images === undefined ? [] : [images ? "It sees images." : "It cannot see images."]),
  ].join(" ");
}

/** The start of a prompt, as the subject of a commit or the title of a pull request. */
export function subjectFrom(prompt: string): string {
  const [first = ""] = prompt.trim().split(/\r?\n|(?<=[.!?])\s/);
  return oneLine(
    first.replace(/\.$/, "").replace(/^\p{Ll}/u, (letter) => letter.toUpperCase()),
    72,
  );
}

/** Such as `fork-3` and `try-4.1`. */
const MADE_UP_NAME =
  /(^|\/)(thread|fork|alternative|try|claude|codex|gemini|copilot|cursor|opencode)-[\d.]+$/;

/** What people see a thread as: its title, unless somebody chose its name and not its title. */
export function threadTitle({
  name,
  title,
  retitled,
}: Pick<ThreadInfo, "name" | "title" | "retitled">): string {
  return title?.trim() && (retitled ?? MADE_UP_NAME.test(name)) ? oneLine(title, 60) : name;
}

/** Ways that ran one prompt have one title, and then only their names tell them apart. */
export function titleAmong(thread: ThreadInfo, all: ThreadInfo[]): string {
  const title = threadTitle(thread);
  const isShared = all.some((other) => other.id !== thread.id && threadTitle(other) === title);
  return isShared ? thread.name : title;
}
