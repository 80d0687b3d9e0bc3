import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../protocol/errors.ts";
import { ifPresent, replaceDurably } from "./durable.ts";

/** The newest format that this version reads, and the one that it writes. */
const FORMAT = 2;

const FILE = "store.json";

/** What a store says of itself. A field is missing where the file is damaged. */
export interface Metadata {
  format?: number;
  /** Where its folder was when it was last opened. */
  folder?: string;
  identity?: string;
}

export function readMetadata(directory: string): Metadata {
  const text = ifPresent(() => readFileSync(join(directory, FILE), "utf8"));
  try {
    const { format, folder, identity } = JSON.parse(text ?? "{}") as Record<string, unknown>;
    return {
      format: typeof format === "number" ? format : undefined,
      folder: typeof folder === "string" ? folder : undefined,
      identity: typeof identity === "string" ? identity : undefined,
    };
  } catch {
    return {};
  }
}

/** Records that the store belongs to this folder. */
export function claimFor(directory: string, folder: string): void {
  const text = (metadata: Metadata): string => `${JSON.stringify(metadata, null, 2)}\n`;
  const wanted = text({ format: FORMAT, folder, identity: identityOf(folder) });
  if (text(readMetadata(directory)) !== wanted) replaceDurably(join(directory, FILE), wanted);
}

/** It survives a rename and not a copy. Inodes are reused at once, so the time of birth is part of it. */
export function identityOf(folder: string): string | undefined {
  const stats = ifPresent(() => statSync(folder, { bigint: true }));
  return stats && `${stats.dev}:${stats.ino}:${stats.birthtimeNs}`;
}

export function refuseNewerFormat(directory: string): void {
  const { format = FORMAT } = readMetadata(directory);
  if (format <= FORMAT) return;
  throw new Failure(
    "store_too_new",
    `The store in ${directory} has format ${format}, and this version of Forkpoint reads up to format ${FORMAT}.`,
    "Update Forkpoint. The store was not changed.",
  );
}
