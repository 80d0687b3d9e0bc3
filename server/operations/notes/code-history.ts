import { patchBetween } from "../../files/differences.ts";
import { follow } from "../../notes/follow.ts";
import { type Place, spotOf } from "../../notes/place.ts";
import { reversed, type Sources } from "../../notes/sources.ts";
import { trace, type TracedChange } from "../../notes/trace.ts";
import { Failure } from "../../protocol/errors.ts";
import type { CodeChange, CodeHistory } from "../../protocol/notes.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import { findAutoCaptures } from "../../workspace/auto-capture.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { scanFolder, stepToEditor } from "./folder.ts";
import { type CodePosition, locate } from "./locate.ts";
import { provenanceOf } from "./why.ts";

const LISTED_AUTO_CAPTURES = 200;

/** The history of a file, also of one that is gone, with its versions in automatic captures. */
export async function fileHistory(context: Context, params: Parsed<"fileHistory">): Promise<CodeHistory> {
  const automatic = await automaticChanges(context, params);
  const { subject, changes } = await codeHistory(context, params).catch(async (error: unknown) => {
    if (!(error instanceof Failure && ["not_found", "invalid_argument"].includes(error.code))) throw error;
    const last = lastVersion(context.workspace, params.path);
    if (!last && automatic.length === 0) throw error;
    const subject = { path: params.path, line: null, symbol: null };
    return { subject, changes: last ? await changesOf(context.workspace, last, params) : [] };
  });
  const traced = new Set(changes.map(({ capture }) => capture.id));
  const all = [...changes, ...automatic.filter(({ capture }) => !traced.has(capture.id))];
  return {
    subject,
    changes: automatic.length === 0 ? all : all.sort((a, b) => b.capture.time - a.capture.time),
  };
}

/** The history of the symbol on a line. Without a line, or outside every symbol, it is the file's. */
export async function codeHistory(
  context: Context,
  position: CodePosition & { patch?: boolean },
): Promise<CodeHistory> {
  const { workspace } = context;
  const { sources } = workspace.notes;
  const folder = await scanFolder(context);
  const subject = await locate(workspace, folder.tree, position);
  const history: CodeHistory = { subject: spotOf(subject), changes: [] };
  const { capture } = folder;
  if (!capture) return history;

  const pending = await stepToEditor(workspace, capture.tree, folder, position).changesSince(capture.tree);
  const { place } = (await follow(sources, reversed(pending), [subject])).get(subject) ?? { place: subject };
  return place ? { ...history, changes: await changesOf(workspace, { capture, place }, position) } : history;
}

interface Start {
  capture: CaptureRecord;
  place: Place;
}

/** Latest first. */
async function changesOf(
  workspace: Workspace,
  start: Start,
  { patch }: { patch?: boolean },
): Promise<CodeChange[]> {
  const { sources, lineage } = workspace.notes;
  const changes: CodeChange[] = [];
  for (const traced of await trace(sources, lineage, start, [...workspace.history.captures]))
    changes.push(await describeChange(workspace, traced, patch));
  return changes.reverse();
}

function lastVersion({ history, notes }: Workspace, path: string): Start | undefined {
  for (const capture of history.captures.toReversed()) {
    const blob = notes.lineage.blobAt(capture.tree, path);
    if (blob !== undefined) return { capture, place: { path, blob } };
  }
  return undefined;
}

async function automaticChanges(
  context: Context,
  { path, patch }: Parsed<"fileHistory">,
): Promise<CodeChange[]> {
  const { workspace } = context;
  const { history, notes } = workspace;
  const versionIn = (id: string | null): Place | undefined => {
    const tree = history.capture(id)?.tree;
    const blob = tree && notes.lineage.blobAt(tree, path);
    return blob ? { path, blob } : undefined;
  };
  const changes: CodeChange[] = [];
  for (const { id, before: parent } of await findAutoCaptures(
    workspace,
    { path, limit: LISTED_AUTO_CAPTURES },
    context.signal,
  )) {
    const [capture, before, after] = [history.capture(id), versionIn(parent), versionIn(id)];
    if (!capture || !(before ?? after)) continue;
    const change = before ? (after ? "edited" : "removed") : "added";
    const described = await describeChange(workspace, { capture, change, before, after }, patch);
    changes.push({ ...described, capture: { ...described.capture, parent } });
  }
  return changes;
}

async function describeChange(
  workspace: Workspace,
  traced: TracedChange,
  patch = false,
): Promise<CodeChange> {
  const { capture, change, before, after } = traced;
  return {
    ...(await provenanceOf(workspace, capture)),
    change,
    before: before ? spotOf(before) : null,
    after: after ? spotOf(after) : null,
    patch: patch ? await patchOf(workspace.notes.sources, traced) : undefined,
  };
}

async function patchOf(sources: Sources, { before, after }: TracedChange): Promise<string> {
  const firstLine = { from: before?.symbol?.startLine ?? 1, to: after?.symbol?.startLine ?? 1 };
  return patchBetween(await linesOf(sources, before), await linesOf(sources, after), firstLine);
}

async function linesOf(sources: Sources, place: Place | undefined): Promise<string> {
  const text = await sources.text(place?.blob);
  if (!place?.symbol) return text;
  const { startLine, endLine } = place.symbol;
  return `${text
    .split("\n")
    .slice(startLine - 1, endLine)
    .join("\n")}\n`;
}
