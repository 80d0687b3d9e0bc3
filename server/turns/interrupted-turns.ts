import { rmSync } from "node:fs";
import { locate, splitPath } from "../files/paths.ts";
import { isTemporaryName } from "../files/staging.ts";
import { turnUpTo } from "../history/lineage.ts";
import type { Thread } from "../history/thread.ts";
import { always, captureFolder } from "../workspace/capture-folder.ts";
import { isVisiting } from "../workspace/position.ts";
import { type CaptureDetails, nextCapture } from "../workspace/records.ts";
import { scanFolder } from "../workspace/scan.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Ends each turn that died with its host, so that every turn ends with a capture. */
export async function closeInterruptedTurns(workspace: Workspace): Promise<void> {
  const { history } = workspace;
  for (const thread of history.threads()) {
    const details = endOfOpenTurn(workspace, thread);
    const tip = history.capture(thread.tip);
    if (!details || !tip) continue;
    if (thread === history.current && !isVisiting(workspace)) {
      await workspace.queue.run(async () => {
        await removeTemporaryFiles(workspace);
        await captureFolder(workspace, details, { when: always });
      });
    } else {
      await workspace.record(() => [nextCapture(workspace, thread, tip, details)]);
    }
  }
}

/** A file tool that was killed between its write and its rename leaves one. Its call is in the log. */
async function removeTemporaryFiles(workspace: Workspace): Promise<void> {
  for (const { path } of (await scanFolder(workspace)).skipped) {
    if (isTemporaryName(splitPath(path).name)) rmSync(locate(workspace.root, path), { force: true });
  }
}

function endOfOpenTurn({ history }: Workspace, thread: Thread): CaptureDetails | undefined {
  const head = history.event(thread.head);
  if (head?.thread !== thread.id || !head.turn || head.kind === "turn") return undefined;
  const events = turnUpTo(history, head);
  // Another agent's turn goes on without us, and its hooks end it.
  if (events.some((event) => event.type === "message" && event.external)) return undefined;
  return {
    kind: "turn",
    turn: head.turn,
    author: events.findLast(({ author }) => author.type === "agent")?.author ?? thread.agent ?? head.author,
    label: events.find(({ kind }) => kind === "prompt")?.label,
    outcome: { status: "interrupted" },
  };
}
