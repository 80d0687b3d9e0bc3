import { pace } from "../base/pace.ts";
import type { SymbolInfo } from "../protocol/notes.ts";
import type { CaptureKind, CaptureRecord } from "../protocol/records.ts";
import { follow } from "./follow.ts";
import { lineMap, type Lines, linesOf, shareIn } from "./line-map.ts";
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
const BRINGERS = new Set<CaptureKind>(["restore", "revert"]);
const MAX_EARLIER_VERSIONS = 20;
const MAX_FILES_TO_SEARCH = 200;
const MOST = 0.5;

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
  if (inFile && !(await tookOverPath(sources, changes, at))) return inFile;
  if (changes.length > MAX_FILES_TO_SEARCH) return undefined;
  const place = placeIn(at, symbolAt(await sources.outline(at), at.line));
  const was = place.symbol && (await follow(sources, changes, [place])).get(place)?.place;
  if (!place.symbol || !was?.symbol) return undefined;
  const within = async (blob: string, { startLine, endLine }: SymbolInfo): Promise<Lines> => ({
    id: `${blob}:${startLine}-${endLine}`,
    lines: (await linesOf(sources, blob)).lines.slice(startLine - 1, endLine),
  });
  const [earlier, now] = [await within(was.blob, was.symbol), await within(at.blob, place.symbol)];
  const index = lineMap(now, earlier)[at.line - place.symbol.startLine] ?? -1;
  return index < 0 ? undefined : { path: was.path, blob: was.blob, line: was.symbol.startLine + index };
}

/** Whether a file is new under a path whose earlier file was renamed. `changes` lead back in time. */
async function tookOverPath(sources: Sources, changes: Change[], at: Line): Promise<boolean> {
  const earlier = changes.find(({ path }) => path === at.path)?.after;
  if (earlier === undefined) return false;
  const [old, now] = [await linesOf(sources, earlier), await linesOf(sources, at.blob)];
  if (shareIn(old, now) >= MOST || shareIn(now, old) >= MOST) return false;
  for (const { before: added } of changes.filter(({ after }) => !after).slice(0, MAX_FILES_TO_SEARCH))
    if (shareIn(old, await linesOf(sources, added)) >= MOST) return true;
  return false;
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
  if (!BRINGERS.has(capture.kind)) return undefined;
  const tried = new Set<string>();
  for (let earlier = lineage.parentOf(capture); earlier; earlier = lineage.parentOf(earlier)) {
    await pace();
    const blob = lineage.blobAt(earlier.tree, at.path);
    if (blob === undefined || tried.has(blob)) continue;
    const line = await lineIn(sources, { path: at.path, blob }, at);
    if (line) return { capture: earlier, at: line };
    if (tried.add(blob).size >= MAX_EARLIER_VERSIONS) break;
  }
  return undefined;
}

async function lineIn(sources: Sources, { path, blob }: Version, at: Line): Promise<Line | undefined> {
  const index = lineMap(await linesOf(sources, at.blob), await linesOf(sources, blob))[at.line - 1] ?? -1;
  return index < 0 ? undefined : { path, blob, line: index + 1 };
}
