import type { Attachment, Image, InlineImage } from "../protocol/conversation.ts";
import { Failure, messageOf } from "../protocol/errors.ts";
import { isImagePath, limitExceeded, limits } from "../protocol/limits.ts";
import { type ImageStore, storeImage } from "./images.ts";
import { shorten } from "./shorten.ts";
import type { ToolFiles } from "./tool-environment.ts";
import { inFolder, type ResolvedPath, resolveToRead } from "./tools/files/paths.ts";
import { encodingWarning, excerpt, readExisting, readText } from "./tools/files/reading.ts";
import { versionOf } from "./tools/files/seen.ts";

interface PromptParts {
  prompt: string;
  /** Files that the person picked. */
  files?: string[];
  images?: InlineImage[];
  selection?: { path: string; startLine: number; endLine: number; text: string };
}

/** `@src/main.ts` or `@"a name with spaces.md"`, without the punctuation that ends a sentence. */
const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|([^\s"]{0,1000}[^\s".,;:!?)]))/g;
const MAX_MENTIONS = 50;
const SELECTION_CHARACTERS = 40_000;

/** What goes to the model with a prompt: the files that it picks or mentions, and the selection. */
export async function attachmentsFor(
  sandbox: ToolFiles,
  { prompt, files = [], selection }: PromptParts,
): Promise<Attachment[]> {
  const picked = files
    .filter((path) => !isImagePath(path))
    .map((path) =>
      resolveToRead(sandbox, path)
        .then((place) => attachFile(sandbox, place))
        .catch((error: unknown) => {
          throw new Failure(
            "invalid_argument",
            cannotAttach(path, error),
            "Attach a text file inside the folder.",
          );
        }),
    );
  const mentioned = [...prompt.matchAll(MENTION)].slice(0, MAX_MENTIONS).map(([, quoted, bare]) =>
    resolveToRead(sandbox, quoted ?? bare ?? "")
      // Pasted text can hold a mention, so one never sends an ignored file.
      .then((place) => (place.leftOut ? undefined : attachFile(sandbox, place)))
      // Not every @ names a file.
      .catch(() => undefined),
  );
  const whole = (await Promise.all([...picked, ...mentioned])).filter((each) => each !== undefined);
  return [
    ...new Map(whole.map((each) => [each.path, each])).values(),
    ...(selection ? [attachSelection(sandbox, selection)] : []),
  ];
}

/** Those of the picked files that are images, and those that were pasted. */
export async function imagesFor(
  sandbox: ToolFiles,
  store: ImageStore,
  { files = [], images: pasted = [] }: PromptParts,
): Promise<Image[]> {
  const picked = files.filter(isImagePath);
  if (picked.length + pasted.length > limits.images)
    throw limitExceeded("The number of images", limits.images, "Send fewer.");
  const read = async (given: string): Promise<{ bytes: Buffer; path: string }> => {
    try {
      const place = await resolveToRead(sandbox, given);
      return { bytes: await readExisting(place), path: place.path };
    } catch (error) {
      throw new Failure("invalid_argument", cannotAttach(given, error), "Attach another image.");
    }
  };
  return [
    ...(await Promise.all(picked.map(read))).map(({ bytes, path }) => storeImage(store, bytes, path)),
    ...pasted.map(({ base64 }) => storeImage(store, Buffer.from(base64, "base64"))),
  ];
}

/** Without the advice that is meant for a model. */
function cannotAttach(path: string, error: unknown): string {
  return `Cannot attach ${path}: ${messageOf(error).replace(/ Use list_files.*/, "")}`;
}

async function attachFile(sandbox: ToolFiles, place: ResolvedPath): Promise<Attachment> {
  const file = await readText(place);
  const { text, part } = excerpt(sandbox.hide(file.text));
  const shown = `<file path=${JSON.stringify(place.path)}>\n${text}${encodingWarning(file)}\n</file>`;
  return { path: place.path, version: versionOf(file.bytes), part, text: shown };
}

function attachSelection(sandbox: ToolFiles, selection: NonNullable<PromptParts["selection"]>): Attachment {
  const { startLine: start, endLine: end } = selection;
  let path: string;
  try {
    path = inFolder(sandbox, selection.path);
  } catch (error) {
    throw new Failure("invalid_argument", messageOf(error), "Select text in a file inside the folder.");
  }
  const text = shorten(sandbox.hide(selection.text), SELECTION_CHARACTERS);
  return {
    path,
    lines: { start, end },
    text: `<selection path=${JSON.stringify(path)} lines="${start}-${end}">\n${text}\n</selection>`,
  };
}
