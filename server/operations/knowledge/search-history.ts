import { excerptOf } from "../../knowledge/passages.ts";
import { RecordIndex } from "../../knowledge/record-index.ts";
import type { PromptBody } from "../../protocol/conversation.ts";
import type { RecordMatch, ThreadHit } from "../../protocol/operations/knowledge.ts";
import type { Parsed } from "../../protocol/table.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Context } from "../../workspace/context.ts";
import { describeThread } from "../../workspace/describe.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { workBetween } from "../captures/own-work.ts";
import { type Entry, everything, type Horizon, recordEntries, statusesWithin } from "./record-entries.ts";

const MATCHES_PER_THREAD = 3;

export function searchHistory({ workspace }: Context, params: Parsed<"searchHistory">): Promise<ThreadHit[]> {
  return searchRecord(workspace, everything, params);
}

/** Threads, best first, each as it stood within the horizon. */
export async function searchRecord(
  workspace: Workspace,
  horizon: Horizon,
  { query, limit }: Parsed<"searchHistory">,
): Promise<ThreadHit[]> {
  const { history } = workspace;
  const index = workspace.cached(recordIndex);
  const entries = recordEntries(history, horizon);
  for (const entry of entries) if (!index.has(entry.id)) index.add(entry.id, await textOf(workspace, entry));

  const statuses = statusesWithin(history, horizon);
  const hits: ThreadHit[] = [];
  for (const match of index.search(query, entries).slice(0, limit)) {
    const thread = history.thread(match.thread);
    if (!thread) continue;
    const matches: RecordMatch[] = [];
    for (const entry of match.entries.slice(0, MATCHES_PER_THREAD)) {
      const { kind, author, time } = entry;
      matches.push({ kind, author, time, excerpt: excerptOf(await textOf(workspace, entry), match.terms) });
    }
    const last = statuses.get(thread.id);
    const tip = history.captures.findLast((capture) => capture.thread === thread.id && horizon.sees(capture));
    const base = history.capture(thread.base) ?? history.captures[0];
    hits.push({
      thread: {
        ...describeThread(workspace, thread),
        status: last?.status ?? "active",
        reason: last?.reason,
      },
      decided: last && last.status !== "active" ? { author: last.author, time: last.time } : undefined,
      matches,
      files: base && tip ? workBetween(workspace, base, tip).files : [],
      score: match.score,
    });
  }
  return hits;
}

function recordIndex(): RecordIndex {
  return new RecordIndex();
}

async function textOf({ objects }: Workspace, entry: Entry): Promise<string> {
  if ("text" in entry) return entry.text;
  // One damaged message must not hide the rest of the record. Naming it is the job of verify.
  const body = await unlessLost(() => objects.readBlob(entry.body));
  return body ? (JSON.parse(body.toString()) as Pick<PromptBody, "text">).text : "";
}
