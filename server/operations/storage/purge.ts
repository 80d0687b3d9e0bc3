import { lstatSync } from "node:fs";
import { join } from "node:path";
import { pacer } from "../../base/pace.ts";
import { entryAt } from "../../files/trees.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Purged } from "../../protocol/operations/storage.ts";
import { systemPath } from "../../protocol/path-bytes.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { count } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { ifPresent } from "../../store/durable.ts";
import { unlessLost } from "../../store/lost.ts";
import { blobId } from "../../store/objects.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { forEachCapturedFile } from "./storage.ts";
import { finishErasing } from "./erase.ts";
import { leaveOut } from "./leave-out.ts";
import { redactHistory, withoutStoredResponses } from "./redact-history.ts";
import { survey } from "./verify.ts";

/** Where a path's contents are in history. */
interface Occurrences {
  captures: CaptureRecord[];
  versions: Set<ObjectId>;
  /** What is to stand in for each message, check result and knowledge revision that holds them. */
  texts: Map<ObjectId, string>;
  /** Whether it is in the folder now. */
  isLive: boolean;
}

/** The replacements are logged as one record, and only then is anything deleted. */
export async function purge({ workspace, signal }: Context, { path, yes }: Parsed<"purge">): Promise<Purged> {
  if (!yes) throw confirmationRequired(path, await findOccurrences(workspace, path, signal));
  return workspace.lockAlone(async (folder) => {
    const { objects } = workspace;
    // A goto that is still open would keep its trees, and the contents with them.
    await folder.rollBackRewrite();
    await refuseDamage(workspace, signal);
    const { captures, versions, texts, isLive } = await findOccurrences(workspace, path, signal);

    const replacements = await leaveOut(objects, new Map(captures.map((each) => [each, [path]])), "purged");
    const answers = await withoutStoredResponses(workspace, texts, signal);
    for (const [id, text] of [...texts, ...answers]) replacements[id] = objects.putBlob(text);
    signal.throwIfAborted();
    await folder.record(() => [
      { type: "purge", time: Date.now(), path, replacements },
      // Otherwise the next capture would store it again.
      { type: "protection", add: isLive ? [path] : [], remove: [] },
      newOperation("purge", `purge ${path}`, null),
    ]);
    await finishErasing(folder);

    const copies = await pathsHolding(workspace, versions);
    return { path, captures: captures.length, messages: texts.size, protected: isLive, copies };
  });
}

async function findOccurrences(
  workspace: Workspace,
  path: string,
  signal: AbortSignal,
): Promise<Occurrences> {
  const { root, objects, history } = workspace;
  const captures: CaptureRecord[] = [];
  const pace = pacer(signal);
  for (const capture of history.allCaptures()) {
    if (await unlessLost(() => entryAt(objects, capture.tree, path))) captures.push(capture);
    await pace();
  }

  const purged = new Set([path]);
  const versions = new Set<ObjectId>();
  await forEachCapturedFile(workspace, pace, (file, id) => {
    if (isCoveredBy(purged, file)) versions.add(id);
  });
  versions.delete(blobId(""));

  const texts = await redactHistory(workspace, path, versions, signal);
  // A preview or a diff stores the folder's files as well, so a live one may be there without any capture.
  const isLive = ifPresent(() => lstatSync(systemPath(join(root, path)))) !== undefined;
  if (isLive || captures.length > 0 || texts.size > 0) return { captures, versions, texts, isLive };
  throw new Failure(
    "not_found",
    `No capture or tool call holds "${path}".`,
    "Give the path from the workspace's root. `forkpoint storage` lists the largest ones.",
  );
}

async function pathsHolding(workspace: Workspace, versions: Set<ObjectId>): Promise<string[]> {
  const paths = new Set<string>();
  await forEachCapturedFile(workspace, pacer(), (path, id) => {
    if (versions.has(id)) paths.add(path);
  });
  return [...paths].sort();
}

function confirmationRequired(path: string, { captures, texts }: Occurrences): Failure {
  return new Failure(
    "confirmation_required",
    `This erases "${path}" for good from ${count(captures.length, "capture")} and ${count(texts.size, "message")}.`,
    "It cannot be undone. To go ahead, repeat it with --yes.",
  );
}

/** Erasing deletes all that history does not name, which is only safe while the log and the packs are whole. */
async function refuseDamage(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { logFaults, inspection } = await survey(workspace, signal);
  if (logFaults.length + inspection.damagedPacks.length + inspection.damagedLoose.length === 0) return;
  throw new Failure(
    "store_damaged",
    "The store is damaged, so nothing was purged.",
    "Run `forkpoint repair`, then purge again.",
  );
}
