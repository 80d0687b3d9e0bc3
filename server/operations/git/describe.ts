/** A pull request's description, from the record alone. All text from the record stays text. */
import type { History } from "../../history/history.ts";
import { isOnTimeline, timelineOf } from "../../history/lineage.ts";
import { findThread, tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { spotOf, textOf } from "../../notes/place.ts";
import { symbolChanges } from "../../notes/symbol-changes.ts";
import { spotTitle } from "../../protocol/notes.ts";
import { oneLine, subjectFrom } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import { readBodies } from "../../turns/messages.ts";
import type { Context } from "../../workspace/context.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type OwnWork, workBetween } from "../captures/own-work.ts";

const MAX_ITEMS = 40;
const MAX_SYMBOLS = 8;

export async function describe(
  { workspace }: Context,
  { thread: name }: Parsed<"describe">,
): Promise<Value<"describe">> {
  const { history } = workspace;
  const thread = findThread(history, name);
  const tip = tipOf(history, thread);
  const events = timelineOf(history, thread);
  const start = events.find((event) => event.type === "capture") ?? tip;
  const work = await workBetween(workspace, start, tip);
  const prompts = (await readBodies(workspace, events, "prompt"))
    .filter(({ retry }) => !retry)
    .map(({ text }) => text);
  const [goal, ...later] = prompts;
  const sections = [
    section(
      "Goal",
      goal === undefined
        ? []
        : [
            text(goal, 2000),
            ...(later.length > 0 ? ["", "Then:", "", ...list(later.map((prompt) => text(prompt)))] : []),
          ],
    ),
    section("What changed", list(await changes(workspace, work)), "No file changed."),
    section("Checks", list(checks(history, tip)), "None was run on the final files."),
    section("Constraints touched", list(await constraints(workspace, work, start, tip))),
    section("Alternatives dropped", list(alternatives(history, thread))),
  ];
  return {
    title: subjectFrom(goal ?? thread.title ?? "") || thread.name,
    body: `${sections.filter(Boolean).join("\n\n")}\n`,
  };
}

async function changes({ notes }: Workspace, { before, after, files }: OwnWork): Promise<string[]> {
  const symbols = await symbolChanges(
    notes.sources,
    await notes.lineage.step(before, after).changesSince(before),
  );
  return files.map(({ path, status }) => {
    const named = symbols.filter((symbol) => symbol.path === path).map(({ symbol }) => code(symbol.name));
    const listed = [...named.slice(0, MAX_SYMBOLS), ...(named.length > MAX_SYMBOLS ? ["and more"] : [])].join(
      ", ",
    );
    return `${code(path)} (${status})${listed && `: ${listed}`}`;
  });
}

function checks(history: History, tip: CaptureRecord): string[] {
  return [...new Set(history.checks.map(({ command }) => command))].flatMap((command) => {
    const exitCode = history.latestCheck(tip, command)?.exitCode;
    if (exitCode === undefined) return [];
    return `${code(command)} ${exitCode === 0 ? "passed" : exitCode === null ? "was stopped" : `failed with exit code ${exitCode}`}`;
  });
}

/** Those whose code is not as it was, or is gone. */
async function constraints(
  workspace: Workspace,
  { files, before }: OwnWork,
  start: CaptureRecord,
  tip: CaptureRecord,
): Promise<string[]> {
  const { sources, lineage } = workspace.notes;
  const changed = new Set(files.map(({ path }) => path));
  const earlier = await notesAt(workspace, start);
  const touched: string[] = [];
  for (const [id, { revision, anchor }] of await notesAt(workspace, tip)) {
    const { place, lost } = anchor;
    if (
      revision.kind !== "constraint" ||
      revision.state !== "open" ||
      !changed.has(place.path) ||
      earlier.get(id)?.anchor.lost
    )
      continue;
    const was = await sources.text(lineage.blobAt(before, place.path));
    if (!lost && (place.symbol ?? place.lines) && was.includes(await textOf(sources, place))) continue;
    const where = place.symbol
      ? `${code(spotTitle(spotOf(place)))} in ${code(place.path)}`
      : code(spotTitle(spotOf(place)));
    touched.push(`${where}${lost ? ", which is gone" : ""}: ${text(revision.text, 600)}`);
  }
  return touched;
}

/** The dropped threads that part from this one's line, with the forks of those. */
function alternatives(history: History, thread: Thread): string[] {
  const partsFromLine = (other: Thread | undefined): boolean => {
    const base = history.capture(other?.base);
    if (!other?.parent || !base || other.root !== thread.root) return false;
    return isOnTimeline(history, thread, base) || partsFromLine(history.thread(other.parent));
  };
  const isAlternative = (other: Thread): boolean => other.id === thread.parent || partsFromLine(other);
  return history
    .threads()
    .filter(
      (other) =>
        other !== thread &&
        other.status === "abandoned" &&
        (other.worked || other.reason) &&
        isAlternative(other),
    )
    .map(
      ({ name, title, reason }) =>
        `${code(name)}${title ? ` (${text(title, 120)})` : ""}: ${text(reason ?? "no reason was given", 600)}`,
    );
}

function section(heading: string, lines: string[], ifEmpty?: string): string {
  const body = lines.join("\n") || ifEmpty;
  return body ? `## ${heading}\n\n${body}` : "";
}

function list(items: string[]): string[] {
  const more = items.length > MAX_ITEMS ? [`and ${items.length - MAX_ITEMS} more`] : [];
  return [...items.slice(0, MAX_ITEMS), ...more].map((item) => `- ${item}`);
}

/** Words that a forge would take for a mention or an issue's number become code, where they notify nobody. */
function text(given: string, length = 300): string {
  return oneLine(given, length)
    .split(/((?<!\w)[@#][\w/-]+)/)
    .map((part, at) =>
      at % 2 === 1 ? code(part) : part.replace(/[\\`*[\]<>&|~]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&"),
    )
    .join("")
    .replace(/^[#+=-]|(?<=^\d+)[.)]/, "\\$&");
}

function code(given: string): string {
  const line = oneLine(given, 300);
  const fence = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}
