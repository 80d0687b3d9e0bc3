/** Images for a model. One that a provider would refuse is refused here, since every later request would hold it. */
import { imageMeta } from "image-meta";
import type { Image, InlineImage } from "../protocol/conversation.ts";
import { Failure } from "../protocol/errors.ts";
import { imageTypes, limits } from "../protocol/limits.ts";
import { byteSize } from "../protocol/phrases.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import type { SentEntry } from "./providers/model.ts";
import type { TranscriptEntry } from "./transcript.ts";

/** The same bytes are stored once, whatever names them. */
export interface ImageStore {
  putBlob(bytes: Uint8Array): ObjectId;
  readBlob(id: ObjectId): Promise<Buffer>;
}

/** Its type is read from its bytes, since names and clipboards are often wrong. */
export function storeImage(store: ImageStore, bytes: Buffer, path?: string): Image {
  const refusal = (problem: string): Failure =>
    new Failure(
      "invalid_argument",
      `${path ?? "The image"} ${problem}.`,
      `An image is a PNG, JPEG, GIF or WebP of at most ${byteSize(limits.imageBytes)}, and ${limits.imageSide} pixels a side.`,
    );
  if (bytes.length > limits.imageBytes) throw refusal(`is too large: ${byteSize(bytes.length)}`);
  const { type: format, width = 0, height = 0 } = measure(bytes) ?? {};
  const type = imageTypes.find((each) => each === `image/${format?.replace("jpg", "jpeg")}`);
  if (!type) throw refusal("is damaged, or of a kind that models do not take");
  if (Math.max(width, height) > limits.imageSide) throw refusal(`is too large: ${width} by ${height} pixels`);
  return { path, type, id: store.putBlob(bytes) };
}

export function withImageBytes(entries: TranscriptEntry[], store: ImageStore): Promise<SentEntry[]> {
  const inline = async ({ id, type }: Image): Promise<InlineImage> => ({
    type,
    base64: (await store.readBlob(id)).toString("base64"),
  });
  return Promise.all(
    entries.map(async (entry): Promise<SentEntry> => {
      if (entry.role === "assistant") return entry;
      const { images, ...rest } = entry;
      return images ? { ...rest, images: await Promise.all(images.map(inline)) } : rest;
    }),
  );
}

function measure(bytes: Buffer): ReturnType<typeof imageMeta> | undefined {
  try {
    return imageMeta(bytes);
  } catch {
    return undefined;
  }
}
