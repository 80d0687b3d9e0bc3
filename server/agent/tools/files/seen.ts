import { createHash } from "node:crypto";
import type { FileUse, Message } from "../../../protocol/conversation.ts";
import type { ToolContext } from "../tool.ts";

type Seen = Pick<ToolContext, "messages" | "earlierMessages">;

export function versionOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 20);
}

/** What the model last saw of a file on this thread's line, if it ever saw it. */
export async function knownVersion(
  context: Seen,
  path: string,
  counts: (message: Message) => boolean = () => true,
): Promise<FileUse["version"]> {
  const among = (messages: readonly Message[]): FileUse | undefined =>
    filesSeen(messages.filter(counts)).findLast((use) => use.path === path);
  return (among(context.messages) ?? among(await context.earlierMessages()))?.version;
}

/** Whether the model has read a file's text, rather than only written some. */
export async function wasShown(context: Seen, path: string): Promise<boolean> {
  const isRead = ({ kind, body }: Message): boolean => kind !== "tool" || body.call.name === "read_file";
  return (await knownVersion(context, path, isRead)) !== undefined;
}

/** The first line that the model has yet to see of a file that it has read only in part. */
export async function firstUnreadLine(context: Seen, path: string): Promise<number | undefined> {
  let parts: NonNullable<FileUse["part"]>[] = [];
  let known: FileUse["version"];
  for (const message of [...(await context.earlierMessages()), ...context.messages]) {
    const isEdit = message.kind === "tool" && message.body.call.name === "edit_file";
    for (const { part, version } of filesSeen([message]).filter((use) => use.path === path)) {
      if (part && version !== known) parts = [part];
      else if (part && parts.length > 0) parts.push(part);
      else if (!part && !isEdit) parts = [];
      known = version;
    }
  }
  const next = parts
    .toSorted((a, b) => a.start - b.start)
    .reduce((line, { start, end }) => (start <= line ? Math.max(line, end + 1) : line), 1);
  return next <= (parts.at(-1)?.total ?? 0) ? next : undefined;
}

/** Each time that the model was shown a file or changed one, oldest first. A search's lines do not count. */
export function filesSeen(messages: readonly Message[]): FileUse[] {
  const uses = messages.flatMap(({ kind, body }) => {
    if (kind === "prompt") return body.attachments ?? [];
    return kind === "tool" ? (body.files ?? []) : [];
  });
  return uses.filter(({ version }) => version !== undefined);
}
