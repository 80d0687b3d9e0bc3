import { pacer } from "../../base/pace.ts";
import type { AnswerBody } from "../../protocol/conversation.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/**
 * The new text of each answer that follows a redacted message and names a response that its provider stored.
 * A turn that continued from that response would put the purged contents before the model again.
 */
export async function forgetResponses(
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
