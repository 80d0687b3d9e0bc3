import { LRUCache } from "lru-cache";
import { parseArguments } from "../agent/tool-call.ts";
import { latestOn } from "../history/lineage.ts";
import type { Thread } from "../history/thread.ts";
import type { Message, MessageBodies, MessageContent } from "../protocol/conversation.ts";
import { limits } from "../protocol/limits.ts";
import { wholeWords } from "../protocol/phrases.ts";
import type { CaptureRecord, EventRecord, MessageKind, MessageRecord } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { newId } from "../workspace/records.ts";
import type { Workspace } from "../workspace/workspace.ts";

export type NewMessage = MessageContent &
  Pick<MessageRecord, "turn" | "author" | "usage" | "durationMs" | "external" | "hosted"> & { id?: string };

const CACHE_BYTES = 32 * 1024 * 1024;
const LABEL_CHARACTERS = 200;

/** The messages among some events, with their bodies. */
export async function readMessages(workspace: Workspace, events: readonly EventRecord[]): Promise<Message[]> {
  const messages: Message[] = [];
  for (const event of events) {
    if (event.type === "message") messages.push(toMessage(event, await readBody(workspace, event.body)));
  }
  return messages;
}

/** The first event that a turn needs: what the latest summary left whole, or the last prompt. Without a summary, none is spared. */
export async function contextStart(workspace: Workspace, thread: Thread): Promise<EventRecord | undefined> {
  const { history } = workspace;
  const summary = latestOn(history, thread, "summary");
  if (!summary) return undefined;
  const [body] = await readBodies(workspace, [summary], "summary");
  return [history.event(body?.keepFrom), latestOn(history, thread, "prompt")].reduce<EventRecord>(
    (first, event) => (event && history.precedes(event, first) ? event : first),
    summary,
  );
}

/** The bodies of one kind of message among some events. */
export async function readBodies<Kind extends MessageKind>(
  workspace: Workspace,
  events: readonly EventRecord[],
  kind: Kind,
): Promise<MessageBodies[Kind][]> {
  const messages = await readMessages(
    workspace,
    events.filter((event) => event.kind === kind),
  );
  return messages.map(({ body }) => body as MessageBodies[Kind]);
}

/** Logs messages at the end of a thread, all or none. The capture that `capture` makes follows them in that write. */
export async function appendMessages(
  workspace: Workspace,
  thread: Thread,
  messages: NewMessage[],
  capture?: () => CaptureRecord | undefined,
): Promise<Message[]> {
  const hidden = messages.map((message) => ({
    ...message,
    body: workspace.secrets.hideInMessage(message.body),
  }));
  const stored = hidden.map(({ body, ...details }) => ({
    ...details,
    id: details.id ?? newId(),
    body: workspace.objects.putBlob(JSON.stringify(body)),
    label: labelOf({ kind: details.kind, body } as MessageContent),
  }));
  const records = await workspace.record((): EventRecord[] => {
    const events = stored.map((fields, at): EventRecord => {
      const parent = stored[at - 1]?.id ?? thread.head;
      return { type: "message", parent, thread: thread.id, time: Date.now(), ...fields };
    });
    const made = capture?.();
    return made ? [...events, { ...made, parent: stored.at(-1)?.id ?? thread.head }] : events;
  });
  return records
    .filter((record) => record.type === "message")
    .map((record, at) => toMessage(record, hidden[at]?.body));
}

/** How a prompt names its turn in lists. */
export function promptLabel(text: string): string {
  return wholeWords(text, limits.label);
}

export function toMessage(
  { kind, id, thread, turn, usage }: Pick<MessageRecord, "kind" | "id" | "thread" | "turn" | "usage">,
  body: unknown,
): Message {
  return { kind, id, thread, turn, usage, body } as Message;
}

/** Purging a path leaves the log as it is, so a label holds nothing that a model or a file could have put a secret in. */
function labelOf({ kind, body }: MessageContent): string | undefined {
  switch (kind) {
    case "prompt":
      return promptLabel(body.text);
    case "configuration":
      return body.model;
    case "tool": {
      const path = parseArguments(body.call)?.path;
      return `${body.call.name}${typeof path === "string" ? ` ${path}` : ""}`.slice(0, LABEL_CHARACTERS);
    }
    case "notice":
      return body.topic;
    case "answer":
    case "summary":
      return undefined;
  }
}

/** The chat asks for the same conversation after every change, so parsed bodies are kept, up to a bound. */
function bodyCache(): LRUCache<ObjectId, object> {
  return new LRUCache({ maxSize: CACHE_BYTES });
}

async function readBody(workspace: Workspace, id: ObjectId): Promise<object> {
  const known = workspace.cached(bodyCache).get(id);
  if (known) return known;
  const blob = await workspace.objects.readBlob(id);
  const body = JSON.parse(blob.toString()) as object;
  workspace.cached(bodyCache).set(id, body, { size: blob.length });
  return body;
}
