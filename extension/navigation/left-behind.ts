import { type Button, offer } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import { inSentence } from "../text.ts";

/** Where a person's edits are once a move has taken them out of the folder. */

/** A turn that is made again starts from its own files. This names the edits that came after it. */
export async function tellOfLaterEdits(folder: Folder, thread: string, start: string): Promise<void> {
  const captures = await folder.call("forkPoints", { thread });
  const from = captures.findIndex(({ id }) => id === start);
  const edits = captures
    .slice(from + 1)
    .filter(({ author, changed }) => author.type === "person" && changed > 0);
  const last = edits.at(-1);
  if (from < 0 || !last) return;
  const shown = await Promise.all(edits.map(({ id }) => folder.call("show", { target: id })));
  const paths = [...new Set(shown.flatMap(({ files }) => files.map(({ path }) => path)))];
  const name = folder.thread(thread)?.name ?? thread;
  offer(
    "warning",
    `Your later edits to ${inSentence(paths)} are not in this version. They are kept on ${name}.`,
    [
      { title: "Open Changes", command: "forkpoint.diff", argument: { folder: folder.id, capture: last.id } },
      { title: "Go Back", command: "forkpoint.goto", argument: { folder: folder.id, thread } },
    ],
  );
}

/** Edits made while visiting belong to no thread, so they come with a way to give them one. */
export async function savedEdits(
  folder: Folder,
  saved: string,
): Promise<{ sentence: string; buttons: Button[] }> {
  const { capture } = await folder.call("show", { target: saved });
  if (capture.thread !== null) return { sentence: "Your edits were captured first.", buttons: [] };
  return {
    sentence: "Your edits were captured first, on the side of the capture that you were visiting.",
    buttons: [
      { title: "Fork from Them", command: "forkpoint.fork", argument: { folder: folder.id, capture: saved } },
    ],
  };
}
