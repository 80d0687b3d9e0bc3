import { createHash } from "node:crypto";
import { Failure } from "../../protocol/errors.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";

export type ObjectType = "blob" | "tree" | "commit";

export interface GitObject {
  type: ObjectType;
  bytes: Buffer;
}

export const ID_BYTES = 20;

/** The id that these bytes have as a blob. It stores nothing. */
export function blobId(bytes: Uint8Array | string): ObjectId {
  return idOf(asBlob(bytes));
}

export function idOf(object: GitObject): ObjectId {
  return createHash("sha1").update(headerOf(object)).update(object.bytes).digest("hex");
}

export function headerOf({ type, bytes }: GitObject): Buffer {
  return Buffer.from(`${type} ${bytes.length}\0`);
}

export function asBlob(bytes: Uint8Array | string): GitObject {
  return {
    type: "blob",
    bytes:
      typeof bytes === "string"
        ? Buffer.from(bytes)
        : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
  };
}

export function damagedObject(id: ObjectId): Failure {
  return new Failure(
    "store_damaged",
    `The store's object ${id} is missing or damaged.`,
    "Run `forkpoint verify` to see what it held, and `forkpoint repair` to mend what can be mended.",
  );
}
