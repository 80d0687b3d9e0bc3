/** Copies a thread from elsewhere into this store, so that what goes on from it stays whole whatever happens over there. */
import { pace } from "../../base/pace.ts";
import { childPath } from "../../files/paths.ts";
import type { Image } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import type { HistoryRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { ObjectBatch } from "../../store/objects.ts";
import type { Context } from "../../workspace/context.ts";
import type { ForeignThread } from "../../workspace/elsewhere/source.ts";

/** It adds only what is new. Verdicts stay behind, since they are shown and never used. */
export async function copyThread({ workspace, signal }: Context, foreign: ForeignThread): Promise<void> {
  const { history, objects, secrets } = workspace;
  const { thread, records } = await workspace.elsewhere.open(foreign);
  const theirs = foreign.objects;
  const isNew = (record: HistoryRecord): boolean => {
    const copy = history.thread(thread.id);
    if (record.type === "status") return copy?.status !== record.status || copy.reason !== record.reason;
    return record.type === "thread"
      ? !copy
      : (record.type === "capture" || record.type === "message") && !history.event(record.id);
  };
  if (!records.some(isNew)) return;
  // The folder's own history begins first.
  if (!history.present) await workspace.lock((folder) => folder.saveAndCapture(signal));

  const copied = new Set<ObjectId>();
  const copyTree = async (batch: ObjectBatch, tree: ObjectId, folder: string): Promise<void> => {
    const entries = theirs.readTree(tree);
    for (const { id, name, mode } of entries) {
      await pace();
      signal.throwIfAborted();
      if (copied.has(id) || (mode !== "tree" && objects.has(id))) continue;
      copied.add(id);
      const path = childPath(folder, name);
      if (mode === "tree") await copyTree(batch, id, path);
      else await batch.putBlob(unpurged(await theirs.readBlob(id), path));
    }
    await batch.putTree(entries);
  };
  const unpurged = (bytes: Buffer, path: string): Buffer => {
    if (!secrets.holdsPurgedText(bytes, path)) return bytes;
    throw new Failure(
      "conflict",
      `"${thread.name}" holds what was purged here, in ${path}.`,
      "It can be read. To fork it, have it purged where it comes from.",
    );
  };
  const copies: HistoryRecord[] = [];
  for (const record of records.filter(isNew)) {
    if (record.type === "capture") {
      await objects.batch((batch) => copyTree(batch, record.tree, ""));
      objects.keepTree(record.tree);
      if (record.manifest) objects.putBlob(await theirs.readBlob(record.manifest));
    }
    if (record.type !== "message") {
      copies.push(record);
      continue;
    }
    const body = JSON.parse((await theirs.readBlob(record.body)).toString()) as { images?: Image[] };
    for (const { id } of body.images ?? []) objects.putBlob(await theirs.readBlob(id));
    copies.push({ ...record, body: objects.putBlob(JSON.stringify(secrets.hideInMessage(body))) });
  }
  await workspace.lock(() => workspace.record(() => copies.filter(isNew)));
}
