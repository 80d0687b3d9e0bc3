import { Queue } from "../base/queue.ts";
import { DocumentReader } from "../knowledge/document-reader.ts";
import type { KnowledgeRevision } from "../protocol/documents.ts";
import { unlessLost } from "../store/lost.ts";
import { newId } from "./records.ts";
import type { Workspace } from "./workspace.ts";

const empty: KnowledgeRevision = { sources: [], documents: [], skipped: [] };

export function openKnowledge(workspace: Workspace): KnowledgeBase {
  return new KnowledgeBase(workspace);
}

/** Logs and reads the revisions of the documents that agents can search. */
export class KnowledgeBase {
  readonly #queue = new Queue();
  readonly #reader: DocumentReader;

  constructor(private readonly workspace: Workspace) {
    const { root, home } = workspace;
    this.#reader = new DocumentReader({ workspace: root, home }, (text) => workspace.putText(text));
  }

  /** Makes a new revision if any document changed. */
  async refresh(): Promise<void> {
    if (this.workspace.history.knowledge.length > 0) await this.revise((sources) => sources);
  }

  /** Reads the sources that `choose` makes of the present ones, and logs a revision if anything differs. */
  revise(choose: (sources: string[], reader: DocumentReader) => string[] | Promise<string[]>): Promise<void> {
    const { workspace } = this;
    const reader = this.#reader;
    return this.#queue.run(async () => {
      const sources = await choose(await this.#latestSources(), reader);
      const revision: KnowledgeRevision = { sources, ...(await reader.read(await reader.survey(sources))) };
      const index = workspace.objects.putBlob(JSON.stringify(revision));
      if (index === workspace.history.knowledge.at(-1)?.index) return;
      await workspace.record(() => [{ type: "knowledge", id: newId(), time: Date.now(), index }]);
    });
  }

  async read(id: string | undefined): Promise<KnowledgeRevision> {
    const { history, objects } = this.workspace;
    const record = history.knowledge.findLast((revision) => revision.id === id);
    return record ? JSON.parse((await objects.readBlob(record.index)).toString()) : empty;
  }

  /** A damaged revision is passed over, since it would otherwise stop every turn and fork. Verify names it. */
  async #latestSources(): Promise<string[]> {
    for (const { id } of this.workspace.history.knowledge.toReversed()) {
      const revision = await unlessLost(() => this.read(id));
      if (revision) return revision.sources;
    }
    return [];
  }
}
