import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import type { FileUse, Message } from "../../protocol/conversation.ts";
import { systemCode } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { decodeText, type TextFile } from "./encoding.ts";
import type { Place } from "./paths.ts";
import { ToolError } from "./tool.ts";

/** A regular file's bytes, or undefined if nothing is there. */
export async function readBytes({ path, absolute }: Place): Promise<Buffer | undefined> {
  try {
    const stats = await stat(absolute);
    if (stats.isDirectory())
      throw new ToolError("failed", `${path || "."} is a folder. Use list_files on it.`);
    if (!stats.isFile()) throw new ToolError("failed", `${path} is not a regular file.`);
    if (stats.size > limits.fileBytes)
      throw new ToolError("failed", `${path} is too large: ${stats.size} bytes.`);
    return await readFile(absolute);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

export async function readText(place: Place): Promise<TextFile & { bytes: Buffer }> {
  const bytes = await readBytes(place);
  if (!bytes)
    throw new ToolError("failed", `${place.path} does not exist. Use list_files to find the right path.`);
  const file = decodeText(bytes);
  if (!file) throw new ToolError("failed", `${place.path} is a binary file of ${bytes.length} bytes.`);
  return { ...file, bytes };
}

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
