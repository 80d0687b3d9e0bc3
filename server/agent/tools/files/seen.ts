import { createHash } from "node:crypto";
import type { FileUse, Message } from "../../../protocol/conversation.ts";

export function versionOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 20);
}

/** What the model last saw of a file on this thread's line, if it ever saw it. */
export function knownVersion(messages: readonly Message[], path: string): FileUse["version"] {
  return filesSeen(messages).findLast((use) => use.path === path)?.version;
}

/** Whether the model has read a file's text, rather than only written some. */
export function wasShown(messages: readonly Message[], path: string): boolean {
  const reads = messages.filter(({ kind, body }) => kind !== "tool" || body.call.name === "read_file");
  return knownVersion(reads, path) !== undefined;
}

/** Each time that the model was shown a file or changed one, oldest first. A search's lines do not count. */
export function filesSeen(messages: readonly Message[]): FileUse[] {
  const uses = messages.flatMap(({ kind, body }) => {
    if (kind === "prompt") return body.attachments ?? [];
    return kind === "tool" ? (body.files ?? []) : [];
  });
  return uses.filter(({ version }) => version !== undefined);
}
