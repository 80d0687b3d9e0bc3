import { Queue } from "../base/queue.ts";
import { DocumentReader } from "../knowledge/document-reader.ts";
import type { KnowledgeRevision } from "../protocol/documents.ts";
import { unlessLost } from "../store/lost.ts";
import { newId } from "./records.ts";
import type { Workspace } from "./workspace.ts";

const empty: KnowledgeRevision = { sources: [], documents: [], skipped: [] };

/** Makes a new revision if any document changed. */
export async function refreshKnowledge(workspace: Workspace): Promise<void> {
  if (workspace.history.knowledge.length > 0) await revise(workspace, (sources) => sources);
}

/** Reads the sources that `choose` makes of the present ones, and logs a revision if anything differs. */
export function revise(
  workspace: Workspace,
  choose: (sources: string[], reader: DocumentReader) => string[] | Promise<string[]>,
): Promise<void> {
  const { queue, reader } = workspace.state(reading);
  return queue.run(async () => {
    const { history, objects } = workspace;
    const sources = await choose(await latestSources(workspace), reader);
    const revision: KnowledgeRevision = { sources, ...(await reader.read(await reader.survey(sources))) };
    const index = objects.putBlob(JSON.stringify(revision));
    if (index === history.knowledge.at(-1)?.index) return;
    await workspace.record(() => [{ type: "knowledge", id: newId(), time: Date.now(), index }]);
  });
}

export async function readRevision(
  { history, objects }: Workspace,
  id: string | undefined,
): Promise<KnowledgeRevision> {
  const record = history.knowledge.findLast((revision) => revision.id === id);
  return record ? JSON.parse((await objects.readBlob(record.index)).toString()) : empty;
}

/** A damaged revision is passed over, since it would otherwise stop every turn and fork. Verify names it. */
async function latestSources(workspace: Workspace): Promise<string[]> {
  for (const { id } of workspace.history.knowledge.toReversed()) {
    const revision = await unlessLost(() => readRevision(workspace, id));
    if (revision) return revision.sources;
  }
  return [];
}

function reading({ root, home, objects }: Workspace): { queue: Queue; reader: DocumentReader } {
  return {
    queue: new Queue(),
    reader: new DocumentReader({ workspace: root, home }, (text) => objects.putBlob(text)),
  };
}
