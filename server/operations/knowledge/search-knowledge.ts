import { posix } from "node:path";
import { findThread, knowledgeOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { DocumentIndex } from "../../knowledge/passages.ts";
import type { PassageHit } from "../../protocol/operations/knowledge.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** Enough for the latest revision and those that a few forks are pinned to. */
const KEPT_INDEXES = 3;

export async function searchKnowledge(
  { workspace }: Context,
  params: Parsed<"searchKnowledge">,
): Promise<PassageHit[]> {
  const thread = findThread(workspace.history, params.thread);
  await workspace.knowledge.refresh();
  return searchDocuments(workspace, thread, params);
}

/** Searches the revision that is in force on a thread. */
export async function searchDocuments(
  workspace: Workspace,
  thread: Thread,
  { query, limit }: { query: string; limit: number },
): Promise<PassageHit[]> {
  const id = knowledgeOf(workspace.history, thread);
  const revision = workspace.history.knowledge.findLast((record) => record.id === id);
  if (!revision) return [];
  const indexes = workspace.cached(recentIndexes);
  const building = indexes.get(revision.index) ?? buildIndex(workspace, revision.id);
  indexes.delete(revision.index);
  indexes.set(revision.index, building);
  for (const stale of [...indexes.keys()].slice(0, -KEPT_INDEXES)) indexes.delete(stale);
  try {
    return (await building).search(query, limit);
  } catch (error) {
    indexes.delete(revision.index);
    throw error;
  }
}

/** The least recently used comes first. */
function recentIndexes(): Map<ObjectId, Promise<DocumentIndex>> {
  return new Map();
}

async function buildIndex(workspace: Workspace, revision: string): Promise<DocumentIndex> {
  const { sources, documents } = await workspace.knowledge.read(revision);
  const index = new DocumentIndex();
  for (const { path, text } of documents) {
    const source = sources.find((folder) => `${path}/`.startsWith(`${folder}/`));
    const name = source === undefined ? path : posix.basename(source) + path.slice(source.length);
    await index.add(path, name, (await workspace.objects.readBlob(text)).toString());
  }
  return index;
}
