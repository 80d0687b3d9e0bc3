import type { Search, SearchHit } from "../../agent/tool-environment.ts";
import { ancestry } from "../../history/lineage.ts";
import type { Thread } from "../../history/thread.ts";
import type { ThreadHit } from "../../protocol/operations/knowledge.ts";
import type { Author } from "../../protocol/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { SearchScope } from "./record-entries.ts";
import { searchThreads } from "./search-history.ts";
import { searchDocuments } from "./search-knowledge.ts";

const shown = { passages: 6, threads: 5, threadsAmongPassages: 2, files: 20 };

/** What the agent of a thread can search. */
export function searchFor(workspace: Workspace, thread: Thread): Search {
  const record = (query: string): Promise<ThreadHit[]> =>
    searchThreads(workspace, searchScopeOf(workspace, thread), { query, limit: shown.threads });
  return {
    async knowledge(query) {
      const passages = await searchDocuments(workspace, thread, { query, limit: shown.passages });
      const decided = (await record(query)).filter((hit) => hit.decided).slice(0, shown.threadsAmongPassages);
      return [
        ...passages.map(({ path, line, text }) => ({ source: `${path}:${line}`, text })),
        ...decided.map(toSearchHit),
      ];
    },
    history: async (query) => (await record(query)).map(toSearchHit),
  };
}

function searchScopeOf({ history, turns }: Workspace, thread: Thread): SearchScope {
  const { knowledge, pinnedAt } = thread.settings;
  const forkPoint =
    thread.parent === null || knowledge === "current" ? undefined : history.capture(thread.base);
  const asking = turns.onThread(thread.id)?.id;
  const line = new Set(ancestry(history, history.capture(thread.tip)));
  return {
    sees(record) {
      // The turn that asks would find its own question, and a fork has its own past whatever it is pinned to.
      if (record.type === "message" && record.turn === asking) return false;
      if (!forkPoint || ("thread" in record && record.thread === thread.id)) return true;
      return !history.precedes(forkPoint, record) || (pinnedAt !== undefined && record.time <= pinnedAt);
    },
    seesElsewhere: !forkPoint,
    // A note from another line would read as a rule for this one.
    seesNotesOf: (capture) => line.has(capture),
  };
}

function toSearchHit({ thread, decided, matches, files }: ThreadHit): SearchHit {
  const fate = decided ? `${thread.status} by ${nameOf(decided.author)}` : thread.status;
  const paths = files.slice(0, shown.files).map(({ path, status }) => `${path} (${status})`);
  const more = files.length > shown.files ? ` and ${files.length - shown.files} more` : "";
  const lines = [
    ...(thread.reason ? [`Reason: ${thread.reason}`] : []),
    ...matches
      .filter(({ kind }) => kind !== "reason" && kind !== "name")
      .map(({ kind, author, excerpt }) => `From the ${kind} of ${nameOf(author)}: ${excerpt}`),
    paths.length > 0 ? `Files: ${paths.join(", ")}${more}` : "It changed no files.",
  ];
  return {
    source: `thread "${thread.name}", started by ${nameOf(thread.author)}, ${fate}`,
    text: lines.join("\n"),
  };
}

function nameOf(author: Author): string {
  const teammate = author.owner && `the teammate ${JSON.stringify(author.owner)}`;
  if (author.type === "agent") return `the agent ${author.name}${teammate ? ` of ${teammate}` : ""}`;
  return author.type === "person" ? (teammate ?? "the user") : "git";
}
