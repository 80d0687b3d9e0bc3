/** Where a person's edits are once a move has taken them out of the folder. */
import { inSentence } from "../../server/protocol/phrases.ts";
import type { Folder } from "../folders/folder.ts";
import { type Button, offer } from "../notifications.ts";

/** A turn that is rewound or made again goes back to its own start. This names what the person did after it. */
export async function tellOfLaterEdits(
  folder: Folder,
  thread: string,
  start: string,
  arrived = start,
): Promise<void> {
  const captures = await folder.call("forkPoints", { thread });
  const from = captures.findIndex(({ id }) => id === start);
  const own = from < 0 ? [] : captures.slice(from + 1).filter(({ author }) => author.type === "person");
  const edits = own.filter(({ changed }) => changed > 0);
  const shown = await Promise.all(edits.map(({ id }) => folder.call("show", { target: id })));
  // What was committed since can have come along.
  const [{ files: differing }, theirs, ours] = await Promise.all([
    folder.call("diff", { from: thread, to: arrived }),
    folder.call("notes", { thread }),
    folder.call("notes", { thread: arrived }),
  ]);
  const edited = new Set(shown.flatMap(({ files }) => files.map(({ path }) => path)));
  const paths = differing.map(({ path }) => path).filter((path) => edited.has(path));
  const [then, now] = [theirs, ours].map((notes) => String(notes.map(({ id, text }) => id + text).sort()));
  const left = [
    paths.length > 0 && `edits to ${inSentence(paths)}`,
    own.some(({ kind }) => kind === "note") && then !== now && "changes to notes",
  ].filter(Boolean);
  if (left.length === 0) return;

  const buttons: Button[] = [
    ...edits.slice(-1).map(({ id }) => ({
      title: "Open Changes",
      command: "forkpoint.diff",
      argument: { folder: folder.id, capture: id },
    })),
    { title: "Go Back", command: "forkpoint.goto", argument: { folder: folder.id, thread } },
  ];
  const name = folder.titleOf(thread);
  offer(
    "warning",
    `Your later ${left.join(" and ")} are not in this version. They are kept on ${name}.`,
    buttons,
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
