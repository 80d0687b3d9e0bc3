import { pace } from "../../base/pace.ts";
import { isIdleCopy } from "../../history/lineage.ts";
import { excerptOf } from "../../knowledge/passages.ts";
import { likeliest, RecordIndex } from "../../knowledge/record-index.ts";
import type { RecordMatch, ThreadHit } from "../../protocol/operations/knowledge.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { describeThread } from "../../workspace/describe.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { workBetween } from "../captures/own-work.ts";
import {
  everything,
  type HistoryEntry,
  recordEntries,
  type SearchScope,
  spansWithin,
  statusesWithin,
  textOf,
} from "./record-entries.ts";

const MATCHES_PER_THREAD = 3;
/** Beyond the number of hits that is asked for, this many fetched threads are opened and ranked. */
const SPARE_THREADS = 20;

export function searchHistory({ workspace }: Context, params: Parsed<"searchHistory">): Promise<ThreadHit[]> {
  return searchThreads(workspace, everything, params);
}

/** Threads, best first, each as it stood within the scope. */
export async function searchThreads(
  local: Workspace,
  scope: SearchScope,
  { query, limit }: Parsed<"searchHistory">,
): Promise<ThreadHit[]> {
  const index = local.cached(recordIndex);
  const homes = scope.seesElsewhere
    ? await homesElsewhere(local, query, limit + SPARE_THREADS)
    : new Map<string, Workspace>();
  const idle = new Set(
    local.history.threads().flatMap((thread) => (isIdleCopy(local.history, thread) ? thread.id : [])),
  );
  const entries = recordEntries(local.history, scope).filter(
    ({ thread }) => !homes.has(thread) && !idle.has(thread),
  );
  for (const home of homes.values()) entries.push(...entriesElsewhere(home));
  for (const entry of entries) {
    if (index.has(entry.id)) continue;
    await pace();
    index.add(entry.id, await textOf(homes.get(entry.thread) ?? local, entry));
  }

  const hits: ThreadHit[] = [];
  for (const match of index.search(query, entries).slice(0, limit)) {
    const workspace = homes.get(match.thread) ?? local;
    const { history } = workspace;
    const thread = history.thread(match.thread);
    if (!thread) continue;
    const matches: RecordMatch[] = [];
    for (const entry of match.entries.slice(0, MATCHES_PER_THREAD)) {
      const { kind, author, time } = entry;
      const text = await textOf(workspace, entry);
      matches.push({ kind, author, time, excerpt: excerptOf(text, match.terms) });
    }
    const last = statusesWithin(history, scope).get(thread.id);
    const span = spansWithin(history, scope).get(thread);
    hits.push({
      thread: {
        ...describeThread(workspace, thread),
        status: last?.status ?? "active",
        reason: last?.reason,
      },
      decided: last && last.status !== "active" ? { author: last.author, time: last.time } : undefined,
      matches,
      files: span ? (await workBetween(workspace, span.base, span.tip)).files : [],
      score: match.score,
    });
  }
  return hits;
}

function recordIndex(): RecordIndex {
  return new RecordIndex();
}

/** By thread: all those of other worktrees, and the fetched ones whose digests promise most. */
async function homesElsewhere(
  { elsewhere }: Workspace,
  query: string,
  most: number,
): Promise<Map<string, Workspace>> {
  const all = await elsewhere.all();
  const chosen = likeliest(
    all.filter(({ digest }) => digest),
    query,
    ({ digest }) => digest?.terms ?? "",
  ).slice(0, most);
  const homes = new Map<string, Workspace>();
  for (const thread of [...all.filter(({ digest }) => !digest), ...chosen]) {
    await pace();
    const opened = await elsewhere.tryOpen(thread);
    if (opened) homes.set(thread.info.id, opened.workspace);
  }
  return homes;
}

/** What a worktree's thread inherited is found on its parent. A fetched thread's parent may not have been shared. */
function entriesElsewhere({ history }: Workspace): HistoryEntry[] {
  const thread = history.threads().find(({ owner }) => owner);
  const base = history.capture(thread?.base);
  const sees: SearchScope["sees"] = (record) =>
    !base || thread?.fetched === true || history.precedes(base, record);
  return recordEntries(history, { ...everything, sees });
}
