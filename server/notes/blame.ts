import { diffArrays } from "diff";
import { pace } from "../base/pace.ts";
import type { SymbolInfo } from "../protocol/notes.ts";
import type { CaptureKind, CaptureRecord } from "../protocol/records.ts";
import { follow } from "./follow.ts";
import { symbolAt } from "./outline.ts";
import { placeIn } from "./place.ts";
import type { Change, Sources, Version } from "./sources.ts";
import type { Lineage } from "./step.ts";

export interface Line extends Version {
  line: number;
}

export interface Blame {
  capture: CaptureRecord;
  at: Line;
}

/** These bring lines that someone else wrote, so the author is looked for further up. */
const BRINGERS = new Set<CaptureKind>(["restore", "revert", "carry", "git"]);
const MAX_EARLIER_VERSIONS = 20;
const MAX_CHANGED_LINES = 2000;
const MAX_FILES_TO_SEARCH = 200;

/** The capture that wrote a line. Neither indenting it nor moving its file or its symbol counts as writing it. */
export async function blame(sources: Sources, lineage: Lineage, start: Blame): Promise<Blame> {
  let found = start;
  for (let parent = lineage.parentOf(found.capture); parent; parent = lineage.parentOf(found.capture)) {
    await pace();
    const { capture, at } = found;
    const isUnchanged = lineage.blobAt(parent.tree, at.path) === at.blob;
    const before = isUnchanged
      ? at
      : await lineBefore(
          sources,
          await lineage.step(capture.tree, parent.tree).changesSince(capture.tree),
          at,
        );
    const earlier = before ? { capture: parent, at: before } : await broughtFrom(sources, lineage, found);
    if (!earlier) break;
    found = earlier;
  }
  return found;
}

/** Where a line is once its file has gone through some changes. */
export async function lineAfter(sources: Sources, changes: Change[], at: Line): Promise<Line | undefined> {
  const file = { path: at.path, blob: at.blob };
  const outcome = (await follow(sources, changes, [file])).get(file);
  return outcome ? outcome.place && lineIn(sources, outcome.place, at) : at;
}

/** Where a line is once some changes are taken back: in the same file, or in its symbol wherever that was. */
async function lineBefore(sources: Sources, changes: Change[], at: Line): Promise<Line | undefined> {
  const inFile = await lineAfter(sources, changes, at);
  if (inFile || changes.length > MAX_FILES_TO_SEARCH) return inFile;
  const place = placeIn(at, symbolAt(await sources.outline(at), at.line));
  const was = place.symbol && (await follow(sources, changes, [place])).get(place)?.place;
  if (!place.symbol || !was?.symbol) return undefined;
  const within = async (blob: string, { startLine, endLine }: SymbolInfo): Promise<string[]> =>
    (await linesOf(sources, blob)).slice(startLine - 1, endLine);
  const [earlier, now] = [await within(was.blob, was.symbol), await within(at.blob, place.symbol)];
  const index = indexIn(earlier, now, at.line - place.symbol.startLine);
  return index < 0 ? undefined : { path: was.path, blob: was.blob, line: was.symbol.startLine + index };
}

async function broughtFrom(
  sources: Sources,
  lineage: Lineage,
  { capture, at }: Blame,
): Promise<Blame | undefined> {
  const source = lineage.capture(capture.restoredFrom);
  const there = source && lineage.blobAt(source.tree, at.path);
  const same = there && (await lineIn(sources, { path: at.path, blob: there }, at));
  if (source && same) return { capture: source, at: same };
  const brings = BRINGERS.has(capture.kind);
  // A rebase that stops takes a commit's lines away, and hands them back as edits.
  if (!brings && lineage.parentOf(capture)?.kind !== "git") return undefined;
  const tried = new Set<string>();
  for (let later = capture, earlier; (earlier = lineage.parentOf(later)); later = earlier) {
    await pace();
    const blob = lineage.blobAt(earlier.tree, at.path);
    if (blob === undefined || tried.has(blob)) continue;
    const line = await lineIn(sources, { path: at.path, blob }, at);
    if (line) return brings || later.kind === "git" ? { capture: earlier, at: line } : undefined;
    if (tried.add(blob).size >= MAX_EARLIER_VERSIONS) break;
  }
  return undefined;
}

async function lineIn(sources: Sources, { path, blob }: Version, at: Line): Promise<Line | undefined> {
  const index = indexIn(await linesOf(sources, blob), await linesOf(sources, at.blob), at.line - 1);
  return index < 0 ? undefined : { path, blob, line: index + 1 };
}

async function linesOf(sources: Sources, blob: string): Promise<string[]> {
  return (await sources.text(blob)).split("\n").map((line) => line.trim());
}

/** The index in `other` of `lines[index]`, or -1. */
function indexIn(other: string[], lines: string[], index: number): number {
  const parts = diffArrays(lines, other, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) {
    // In a file that was mostly rewritten, only a line that occurs once can be told apart.
    const text = lines[index] ?? "";
    return other.indexOf(text) === other.lastIndexOf(text) ? other.indexOf(text) : -1;
  }
  let [here, there] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (!added && index < here + count) return removed ? -1 : there + index - here;
    if (!added) here += count;
    if (!removed) there += count;
  }
  return -1;
}
