/** What the purge of a file or a folder erases, and which likenesses of it stay. */

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { pacer } from "../../base/pace.ts";
import { Quotes } from "../../files/quotes.ts";
import { entryAt } from "../../files/trees.ts";
import { Failure } from "../../protocol/errors.ts";
import { systemPath } from "../../protocol/path-bytes.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { inSentence } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { ifPresent } from "../../store/durable.ts";
import { versionHash } from "../../store/fingerprints.ts";
import { unlessLost } from "../../store/lost.ts";
import { blobId } from "../../store/objects/object.ts";
import { readBodies } from "../../turns/messages.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { PurgePlan } from "./erase.ts";
import { leaveOut } from "./leave-out.ts";
import { redactHistory, withoutStoredResponses } from "./redact-history.ts";
import { forEachCapturedFile } from "./storage.ts";

/** So many of the erased versions are recognised if they come back. Smaller files are too often alike by chance. */
const REMEMBERED_VERSIONS = 1000;
const SMALLEST_REMEMBERED = 12;

export async function planPathPurge(
  workspace: Workspace,
  path: string,
  signal: AbortSignal,
): Promise<PurgePlan> {
  const { root, objects, history } = workspace;
  const pace = pacer(signal);
  const captures: CaptureRecord[] = [];
  for (const capture of history.allCaptures()) {
    if (await unlessLost(() => entryAt(objects, capture.tree, path))) captures.push(capture);
    await pace();
  }

  const purged = new Set([path]);
  const versions = new Set<ObjectId>();
  const others = new Map<ObjectId, Set<string>>();
  await forEachCapturedFile(workspace, pace, (file, id) => {
    if (isCoveredBy(purged, file)) versions.add(id);
    else others.set(id, (others.get(id) ?? new Set<string>()).add(file));
  });
  for (const { id } of history.knowledge) {
    for (const { path: file, text } of (await unlessLost(() => workspace.knowledge.read(id)))?.documents ??
      [])
      if (!isCoveredBy(purged, file)) others.set(text, (others.get(text) ?? new Set<string>()).add(file));
  }
  versions.delete(blobId(""));

  const read = async (id: ObjectId): Promise<Buffer> => {
    await pace();
    return (await unlessLost(() => objects.readBlob(id))) ?? Buffer.alloc(0);
  };
  const quotes = new Quotes();
  const remembered: ObjectId[] = [];
  for (const id of versions) {
    if (quotes.full) break;
    const bytes = await read(id);
    quotes.learn(bytes);
    if (bytes.length >= SMALLEST_REMEMBERED && !others.has(id)) remembered.push(id);
  }
  const texts = await redactHistory(workspace, path, quotes, signal);

  // A preview or a diff stores the folder's files as well, so a live one may be there without any capture.
  const live = ifPresent(() => lstatSync(systemPath(join(root, path)))) ? [path] : [];
  if (live.length + captures.length + texts.size === 0) {
    throw new Failure(
      "not_found",
      `No capture or tool call holds "${path}".`,
      "Give the path from the workspace's root. `forkpoint storage` lists the largest ones.",
    );
  }

  const copies = new Set<string>();
  for (const [id, files] of versions.size > 0 ? others : []) {
    if (versions.has(id) || quotes.resembles(await read(id))) for (const file of files) copies.add(file);
  }
  return {
    subject: `"${path}"`,
    captures: captures.length,
    messages: texts.size,
    live,
    copies: [...copies].sort(),
    remaining: await typedQuotes(workspace, quotes),
    async prepare() {
      const replacements = await leaveOut(objects, new Map(captures.map((each) => [each, [path]])), "purged");
      const answers = await withoutStoredResponses(workspace, texts, signal);
      for (const [id, text] of [...texts, ...answers]) replacements[id] = objects.putBlob(text);
      const time = Date.now();
      const hashes = remembered.slice(-REMEMBERED_VERSIONS).map((id) => versionHash(time, id));
      // Without protection, the next capture would store it again.
      return [
        { type: "purge", time, path, versions: hashes, replacements },
        { type: "protection", add: live, remove: [] },
      ];
    },
  };
}

/** What people wrote themselves is not erased for quoting a file. */
async function typedQuotes(workspace: Workspace, quotes: Quotes): Promise<string[]> {
  const { history } = workspace;
  const threads = new Set<string>();
  for (const event of history.events()) {
    const prompts = (await unlessLost(() => readBodies(workspace, [event], "prompt"))) ?? [];
    const written = [...prompts, ...(event.type === "capture" ? (event.notes ?? []) : [])].map(
      ({ text }) => text,
    );
    const thread = history.thread(event.thread);
    const words = [...written, event.label, thread?.name, thread?.reason, thread?.settings.instructions].join(
      "\n",
    );
    if (quotes.strikeFrom(words) !== words) threads.add(thread?.name ?? "no thread");
  }
  if (threads.size === 0) return [];
  return [
    `Prompts, notes or labels on ${inSentence([...threads])} quote it. Purge that text to erase them too.`,
  ];
}
