/** Starts a managed turn: refuses what cannot run, captures the person's work, and claims the thread. */
import { findThread } from "../history/lookup.ts";
import type { Thread } from "../history/thread.ts";
import { Failure } from "../protocol/errors.ts";
import type { TurnResult } from "../protocol/operations/turns.ts";
import type { Context } from "../workspace/context.ts";
import type { LockedFolder } from "../workspace/locked-folder.ts";
import { isVisiting } from "../workspace/position.ts";
import { sandboxKind } from "../workspace/sandboxes.ts";
import { hasUnsavedText } from "../workspace/unsaved-text.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { Backlog } from "./backlog.ts";
import { ManagedTurn, type TurnRequest } from "./managed-turn.ts";

/** A turn that failed is thrown, once all that it did is recorded. */
export function runTurn(
  caller: Context,
  request: TurnRequest,
): Promise<{ thread: Thread; result: TurnResult }> {
  const { workspace } = caller;
  return workspace.turns.cancellable(
    findThread(workspace.history, request.thread),
    async (cancelled, cancel) => {
      const context = { ...caller, signal: AbortSignal.any([caller.signal, cancelled]) };
      // Refusals come first, and the agent's slow start must not hold the folder's lock.
      await request.chooseRunner(context, readyThread(workspace, request));
      await workspace.knowledge.refresh();
      const turn = await new Promise<ManagedTurn>((onClaimed, onFailed) => {
        workspace.lock((folder) => claim(folder, request, { context, cancel }, onClaimed)).catch(onFailed);
      });
      return { thread: turn.thread, result: await turn.run(request) };
    },
  );
}

/**
 * Captures the person's work, and claims the thread. Our own agent asks its model while a long first capture is
 * made, since its writes take the lock and so come after it. A hosted agent may write at any time, and waits.
 */
async function claim(
  folder: LockedFolder,
  request: TurnRequest,
  controls: Pick<ManagedTurn, "context" | "cancel">,
  onClaimed: (turn: ManagedTurn) => void,
): Promise<void> {
  const { workspace } = folder;
  const { context } = controls;
  const { history } = workspace;
  if (readyThread(workspace, request) === history.current) {
    const runner = history.present ? undefined : await request.chooseRunner(context, history.current);
    if (runner && runner.hosted === undefined && !(await hasUnsavedText(workspace))) {
      const isLong = new Promise<true>((resolve) => (folder.onManyFiles = () => resolve(true)));
      const capture = folder.capturePending({ signal: context.signal });
      if (await Promise.race([isLong, capture.then(() => false)])) {
        const backlog = new Backlog(workspace, history.current, capture);
        onClaimed(new ManagedTurn(folder, history.current, runner, controls, backlog));
        return backlog.logged.catch(() => void controls.cancel());
      }
    } else {
      await folder.saveAndCapture(context.signal);
    }
    await folder.captureKnowledge();
  }
  const thread = readyThread(workspace, request);
  onClaimed(new ManagedTurn(folder, thread, await request.chooseRunner(context, thread), controls));
}

/** The thread to run on, if a turn can begin there now. */
function readyThread(workspace: Workspace, request: TurnRequest): Thread {
  const thread = findThread(workspace.history, request.thread);
  const inFolder = sandboxKind(workspace, thread) === "workspace";
  if (inFolder) workspace.turns.requireFolderFree();
  workspace.turns.requireThreadFree(thread);
  if ((inFolder || request.thread === undefined) && isVisiting(workspace)) throw forkRequired(thread);
  return thread;
}

export function forkRequired({ name }: Thread): Failure {
  return new Failure(
    "fork_required",
    `The folder is visiting an earlier capture of "${name}", and a prompt there needs a fork.`,
    `Fork here with \`forkpoint fork\`, or go back to its tip with \`forkpoint goto ${name}\`.`,
  );
}
