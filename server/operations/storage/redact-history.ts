import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { pacer } from "../../base/pace.ts";
import { Quotes } from "../../files/quotes.ts";
import { pathInside } from "../../protocol/containment.ts";
import type { AnswerBody, MessageContent } from "../../protocol/conversation.ts";
import type { KnowledgeRevision } from "../../protocol/documents.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Erasure, nameWrittenUnder, redactMessage } from "./redact-message.ts";

/** The new text of each message, check result and knowledge revision that holds something of the path. */
export async function redactHistory(
  { root, history, objects }: Workspace,
  path: string,
  quotes: Quotes,
  signal: AbortSignal,
): Promise<Map<ObjectId, string>> {
  const pace = pacer(signal);
  const read = async (id: ObjectId): Promise<Buffer | undefined> => {
    await pace();
    return unlessLost(() => objects.readBlob(id));
  };

  const purged = new Set([path]);
  const covers = (other: string): boolean =>
    isCoveredBy(purged, pathInside(root, resolve(root, other)) ?? "");

  const texts = new Map<ObjectId, string>();
  const redact = async (id: ObjectId, change: (text: string) => string): Promise<void> => {
    const text = (await read(id))?.toString();
    const changed = text === undefined ? text : change(text);
    if (changed !== undefined && changed !== text) texts.set(id, changed);
  };
  // Latest first, since only a call's result says which file its path led to, as through a link.
  const otherNames = new Set<string>();
  for (const event of [...history.events()].reverse()) {
    if (event.type !== "message") continue;
    const { kind, turn } = event;
    const erasure = {
      path,
      quotes,
      covers: (other: string) => covers(other) || otherNames.has(`${turn} ${other}`),
    };
    const change = (body: unknown): unknown => {
      const content = { kind, body } as MessageContent;
      const name = nameWrittenUnder(content, covers);
      if (name !== undefined) otherNames.add(`${turn} ${name}`);
      return redactMessage(content, erasure).body;
    };
    await redact(event.body, inJson(change));
  }
  for (const { output } of history.checks) await redact(output, (text) => quotes.strikeFrom(text));
  for (const { index } of history.knowledge) {
    await redact(
      index,
      inJson((revision) => withoutDocuments(revision as KnowledgeRevision, covers)),
    );
  }
  return texts;
}

/** The text stays as it is, byte for byte, unless its value changes. */
function inJson(change: (value: unknown) => unknown): (text: string) => string {
  return (text) => {
    const value: unknown = JSON.parse(text);
    const changed = change(value);
    return isDeepStrictEqual(JSON.parse(JSON.stringify(changed)), value) ? text : JSON.stringify(changed);
  };
}

function withoutDocuments(revision: KnowledgeRevision, covers: Erasure["covers"]): KnowledgeRevision {
  return {
    ...revision,
    sources: revision.sources.filter((source) => !covers(source)),
    documents: revision.documents.filter(({ path }) => !covers(path)),
  };
}

/**
 * The new text of each answer that follows a redacted message and names a response that its provider stored.
 * A turn that continued from that response would put the purged contents before the model again.
 */
export async function withoutStoredResponses(
  { history, objects }: Workspace,
  redacted: ReadonlyMap<ObjectId, string>,
  signal: AbortSignal,
): Promise<Map<ObjectId, string>> {
  const pace = pacer(signal);
  const exposed = new Set<string | null>();
  const texts = new Map<ObjectId, string>();
  for (const event of history.events()) {
    const isRedacted = event.type === "message" && redacted.has(event.body);
    if (!isRedacted && !exposed.has(event.parent)) continue;
    exposed.add(event.id);
    if (event.type !== "message" || event.kind !== "answer" || isRedacted) continue;
    await pace();
    const text = await unlessLost(() => objects.readBlob(event.body));
    const body = text && (JSON.parse(text.toString()) as AnswerBody);
    if (body?.native?.responseId) texts.set(event.body, JSON.stringify({ ...body, native: undefined }));
  }
  return texts;
}
