/**
 * Finds the recorded work that a commit holds. A rebase, a cherry-pick or a squash keeps no id, so it goes by contents:
 *
 * 1. The sources are the captures that were committed, and the ends of threads that were not dropped, from any store.
 * 2. In the source whose file is most like the commit's, the line has a writer.
 * 3. The commit holds that writer's work if it adds most of it. One line that looks alike does not make it so.
 *
 * Git also hands work back with no commit, as `stash pop` and `merge --squash` do. Such edits are matched in the same way.
 */
import { pace } from "../../base/pace.ts";
import { capturesSince, homeOf, isAncestor } from "../../history/lineage.ts";
import { type Blame, blame } from "../../notes/blame.ts";
import { lineMap, type Lines } from "../../notes/line-map.ts";
import type { CommitInfo } from "../../protocol/notes.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { isInHistoryOf } from "../../repository/blame.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import {
  type Addition,
  addedByCapture,
  addedByCommit,
  additionsOf,
  capturedLines,
  committedLines,
  isWork,
} from "./added-lines.ts";
import { formerPaths, pathOf } from "./renames.ts";

/** A line's writer, in this folder's history or in one from elsewhere. */
export interface Writer extends Blame {
  workspace: Workspace;
}

/** What may hold work: a commit, or edits that were captured in some history. */
export type Holder = { commit: CommitInfo } | { edits: CaptureRecord; home: Workspace };

interface Source {
  workspace: Workspace;
  capture: CaptureRecord;
  /** Those that were made from it. */
  commits: string[];
  /** The end of a thread here that, for all the record knows, never left the folder. */
  isDoubtful?: boolean;
}

/** A line of the holder's file, and the path under which the sources may have that file. */
interface AskedLine {
  path: string;
  file: Lines;
  index: number;
}

/** Fewer characters than this can be the same by chance. */
const TELLING = 120;
const SHARE_IN_COMMIT = 0.5;
/** A person who takes lines from an earlier version rarely takes them all. A stash does. */
const SHARE_IN_EDITS = 0.8;
const SOURCES_TRIED = 50;
const PASTS_OF_A_FILE = 20;
const EARLIER_EDITS = 200;

/**
 * Who wrote the line with this index in a file of the holder. Where the holder is known to be one's own commit and only
 * moved the line, that can be a capture by git.
 */
export async function writerIn(
  local: Workspace,
  holder: Holder,
  path: string,
  index: number,
): Promise<Writer | undefined> {
  const file = await linesIn(local, holder, path);
  const writer = await writerUnder(local, holder, { path, file, index });
  if (writer && isWork(writer.capture)) return writer;
  // A rebase or a stash takes work along to where its file has gone.
  for (const former of await formerPaths(local, path)) {
    const earlier = await writerUnder(local, holder, { path: former, file, index });
    if (!earlier || !isWork(earlier.capture)) continue;
    // Work from after the rename is in another file, which has taken the former path.
    if (!earlier.workspace.notes.lineage.blobAt(earlier.capture.tree, path)) return earlier;
  }
  return writer;
}

async function writerUnder(local: Workspace, holder: Holder, asked: AskedLine): Promise<Writer | undefined> {
  const { path, file, index } = asked;
  const home = "edits" in holder ? holder.home : local;
  const sources = [...sourcesIn(home, holder), ...(await sourcesElsewhere(local, holder, path, file))];
  let moved: Writer | undefined;
  for (const source of await closest(sources, holder, asked)) {
    const { workspace, capture } = source;
    const theirs = await capturedLines(workspace, capture, path);
    const line = (lineMap(file, theirs)[index] ?? -1) + 1;
    if (line === 0) continue;
    const { sources: texts, lineage } = workspace.notes;
    const found = await blame(texts, lineage, { capture, at: { path, blob: theirs.id, line } });
    const writer = { ...found, workspace };
    // The same edits can be in the line of a thread from elsewhere.
    if ("edits" in holder && workspace !== home && found.capture.time >= holder.edits.time) continue;
    if (!isWork(found.capture)) moved ??= isCertain(source, holder) ? writer : undefined;
    else if (isCertain(source, holder) || (await holds(local, holder, source, writer, path))) return writer;
  }
  return moved;
}

function linesIn(local: Workspace, holder: Holder, path: string): Promise<Lines> {
  return "commit" in holder
    ? committedLines(local, holder.commit.id, path)
    : capturedLines(holder.home, holder.edits, path);
}

function addedBy(local: Workspace, holder: Holder, path: string): Promise<Addition> {
  return "commit" in holder
    ? addedByCommit(local, holder.commit.id, path)
    : addedByCapture(holder.home, holder.edits, path);
}

function isCertain({ commits }: Source, holder: Holder): boolean {
  return "commit" in holder && commits.includes(holder.commit.id);
}

/** Those that were committed come first. */
function sourcesIn(workspace: Workspace, holder: Holder): Source[] {
  const { history } = workspace;
  const at = (id: string | null | undefined, commits: string[] = [], isDoubtful = false): Source[] => {
    const capture = history.capture(id);
    return capture ? [{ workspace, capture, commits, isDoubtful }] : [];
  };
  const sources = [
    ...history.headMoves.flatMap(({ capture, after, commits }) =>
      commits.length > 0 ? [...at(capture, commits), ...at(after, commits)] : [],
    ),
    ...history
      .threads()
      .flatMap(({ status, tip, owner }) =>
        status === "abandoned" ? [] : at(tip, [], !owner || "edits" in holder),
      ),
  ];
  if ("commit" in holder || workspace !== holder.home) return sources;
  // Where a stash may have been made: before other edits, or before HEAD moved.
  const earlier = ({ capture }: Source): boolean => history.precedes(capture, holder.edits);
  const edits = history.captures.filter((capture) => capture.author.type === "person" && capture.changed > 0);
  const stashed = [
    ...edits
      .flatMap((capture) => at(history.captureBefore(capture)?.id))
      .filter(earlier)
      .slice(-EARLIER_EDITS),
    ...history.headMoves
      .flatMap(({ capture }) => at(capture))
      .filter(earlier)
      .slice(-EARLIER_EDITS),
  ];
  return [...stashed.reverse(), ...sources.filter(earlier)];
}

async function sourcesElsewhere(
  local: Workspace,
  holder: Holder,
  path: string,
  file: Lines,
): Promise<Source[]> {
  const lines = new Set(file.lines);
  const sources: Source[] = [];
  for (const thread of await local.elsewhere.all()) {
    if (thread.digest && !thread.digest.marks.some(([where, text]) => where === path && lines.has(text)))
      continue;
    const opened = await local.elsewhere.tryOpen(thread);
    if (opened && !("home" in holder && holder.home === opened.workspace))
      sources.push(...sourcesIn(opened.workspace, holder));
  }
  return sources;
}

/** The few sources that have the line, those most like the holder's file first. */
async function closest(
  sources: Source[],
  holder: Holder,
  { path, file, index }: AskedLine,
): Promise<Source[]> {
  const lines = new Set(file.lines);
  const byVersion = new Map<string | undefined, { source: Source; likeness: number }[]>();
  for (const source of sources.toSorted(
    (a, b) => Number(isCertain(b, holder)) - Number(isCertain(a, holder)),
  )) {
    await pace();
    const { workspace, capture } = source;
    const version = workspace.notes.lineage.blobAt(capture.tree, path);
    const same = byVersion.get(version);
    if (same) {
      // The same file can have another past, as when the same prompt was run twice.
      const near = same
        .filter((other) => other.source.workspace === workspace)
        .map((other) => other.source.capture);
      const isKnown =
        near.length >= PASTS_OF_A_FILE || near.some((other) => isAncestor(workspace.history, other, capture));
      if (same[0] && !isKnown) same.push({ source, likeness: same[0].likeness });
      continue;
    }
    const theirs = new Set((await capturedLines(workspace, capture, path)).lines);
    const likeness = (2 * [...theirs].filter((line) => lines.has(line)).length) / (lines.size + theirs.size);
    byVersion.set(version, theirs.has(file.lines[index] ?? "") ? [{ source, likeness }] : []);
  }
  const rank = ({ source, likeness }: { source: Source; likeness: number }): number =>
    likeness + Number(isCertain(source, holder));
  return [...byVersion.values()]
    .flat()
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, SOURCES_TRIED)
    .map(({ source }) => source);
}

async function holds(
  local: Workspace,
  holder: Holder,
  source: Source,
  writer: Writer,
  path: string,
): Promise<boolean> {
  const needed = "commit" in holder ? SHARE_IN_COMMIT : SHARE_IN_EDITS;
  const inFile = await shareOf(local, holder, source, [
    { ...(await addedByCapture(writer.workspace, writer.capture, writer.at.path)), path },
  ]);
  const suffices = ({ held, all }: Share): boolean => held > 0 && held >= all * needed;
  const share =
    suffices(inFile) && inFile.held >= TELLING
      ? inFile
      : await shareOf(local, holder, source, await additionsOf(writer.workspace, writer.capture));
  if (!suffices(share)) return false;
  if ("edits" in holder) return share.held >= TELLING || !source.isDoubtful;
  const { git } = local.repository;
  const { id, author } = holder.commit;
  const text =
    (await capturedLines(writer.workspace, writer.capture, writer.at.path)).lines[writer.at.line - 1] ?? "";
  if (share.held < TELLING) {
    if (source.isDoubtful && author !== (await git.ask(["config", "user.name"]))) return false;
    if (await wasDeleted(source, path, text)) return false;
  }
  // A commit cannot hold what was written on top of it, and does not bring what had landed before it.
  const [under, made] = [writer.capture.git?.commit, source.commits.at(-1)];
  if (under && (await isInHistoryOf(git, id, under))) return false;
  const hadLanded =
    made &&
    (await committedLines(local, made, path)).lines.includes(text) &&
    (await isInHistoryOf(git, made, `${id}^`));
  return !hadLanded;
}

/** In characters. */
interface Share {
  held: number;
  all: number;
}

/** How much the holder adds of what is left of some work at the source. */
async function shareOf(
  local: Workspace,
  holder: Holder,
  { workspace, capture }: Source,
  work: Addition[],
): Promise<Share> {
  const share = { held: 0, all: 0 };
  for (const { path, file, added } of work) {
    const map = lineMap(file, await capturedLines(workspace, capture, path));
    const left = added.filter((index) => map[index] !== -1).map((index) => file.lines[index] ?? "");
    if (left.length === 0) continue;
    const there = await pathOf(local, { path, file }, (each) => linesIn(local, holder, each));
    const theirs = await addedBy(local, holder, there);
    const held = new Set(theirs.added.map((index) => theirs.file.lines[index]));
    // A rebase that stops hands back some files itself, and leaves the others as edits.
    const had = new Set("edits" in holder ? theirs.file.lines : []);
    for (const line of left.filter((each) => held.has(each) || !had.has(each))) {
      share.all += line.length + 1;
      if (held.has(line)) share.held += line.length + 1;
    }
  }
  return share;
}

/** Whether somebody took the line out again, further down the source's thread. */
async function wasDeleted({ workspace, capture }: Source, path: string, text: string): Promise<boolean> {
  const { history } = workspace;
  const tip = history.capture(homeOf(history, capture).tip);
  let isDeleted = false;
  let had = true;
  for (const later of tip && isAncestor(history, capture, tip) ? capturesSince(history, capture, tip) : []) {
    if (later.changed === 0) continue;
    const has = (await capturedLines(workspace, later, path)).lines.includes(text);
    if (has !== had && later.author.type !== "git") isDeleted = !has;
    had = has;
  }
  return isDeleted;
}
