import { captureTitle, shortId } from "../../server/protocol/phrases.ts";
import { openChanges, openDiff } from "../diffs/open.ts";
import type { Commands, Invocation } from "./register.ts";
import { captureOf, destinationOf } from "./targets.ts";

export const diffCommands: Commands = { diff, diffBetween, diffWithFolder };

/** What a capture changed, or all that a thread changed since it began. */
async function diff(invocation: Invocation): Promise<void> {
  const { folder, path } = invocation;
  const thread = invocation.capture === undefined ? folder.thread(invocation.thread) : undefined;
  if (thread?.tip) {
    const from = thread.base ?? (await folder.call("forkPoints", { thread: thread.id }))[0]?.id ?? thread.tip;
    return openChanges(folder, {
      title: thread.name,
      ...(await folder.call("diff", { from, to: thread.tip })),
    });
  }
  const target = await captureOf(invocation, "Open Changes");
  if (target === undefined) return;
  const { capture, before, files } = await folder.call("show", { target });
  await openChanges(folder, {
    title: captureTitle(capture),
    from: before ?? undefined,
    to: capture.id,
    files: path === undefined ? files : files.filter((file) => file.path === path),
  });
}

/** Between any two threads or captures, whole or for one path. */
async function diffBetween({ folder, from, to, path }: Invocation): Promise<void> {
  if (to === undefined) return;
  const nameOf = (target: string): string =>
    folder.thread(target)?.name ?? (target === folder.status?.capture ? "Current" : shortId(target));
  const title = from === undefined ? nameOf(to) : `${nameOf(from)} ↔ ${nameOf(to)}`;
  if (path !== undefined) {
    const pinned = (target: string | undefined): string | undefined => folder.thread(target)?.tip ?? target;
    return openDiff(folder, title, { capture: pinned(from), path }, { capture: pinned(to), path });
  }
  await openChanges(folder, { title, ...(await folder.call("diff", { from: from ?? to, to })) });
}

/** From the capture that the folder is at to another: what going there would change. */
async function diffWithFolder(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const to = await destinationOf(invocation, "Compare with Current");
  await diffBetween({ ...invocation, from: folder.status?.capture ?? undefined, to });
}
