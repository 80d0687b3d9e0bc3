/** Images that are pasted or dropped into a prompt. */
import { Failure } from "../../server/protocol/errors.ts";
import { imageTypes, limits } from "../../server/protocol/limits.ts";
import type { Attached } from "../../server/protocol/panels/chat.ts";
import { byteSize } from "../../server/protocol/phrases.ts";
import { report } from "../page/problems.ts";

let images = 0;

/** An event that brings no image is left to the browser. */
export function attachImages(
  event: Event,
  data: DataTransfer | null,
  attach: (image: Attached) => void,
): void {
  for (const file of data?.files ?? []) {
    if (!file.type.startsWith("image/")) continue;
    event.preventDefault();
    read(file, `Image ${++images}`).then(attach, report);
  }
}

async function read(file: File, name: string): Promise<Attached> {
  const type = imageTypes.find((each) => each === file.type);
  if (!type || file.size > limits.imageBytes) {
    const hint = `Use a PNG, JPEG, GIF or WebP of at most ${byteSize(limits.imageBytes)}.`;
    throw new Failure("invalid_argument", "That image cannot be sent.", hint);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  return {
    path: name,
    image: { type, base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) },
  };
}
