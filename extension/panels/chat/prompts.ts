import { randomUUID } from "node:crypto";
import { Failure } from "../../../server/protocol/errors.ts";
import type { RunOptions } from "../../../server/protocol/operations/turns.ts";
import type { RequestParams } from "../../../server/protocol/panels/bridge.ts";
import type { Attached, ChatPage } from "../../../server/protocol/panels/chat.ts";
import type { Params } from "../../../server/protocol/table.ts";
import type { Folder } from "../../folders/folder.ts";
import { move } from "../../navigation/move.ts";
import { offer } from "../../notifications.ts";
import type { Services } from "../../services.ts";

/** Goes or forks where the prompt needs it, and runs it. False when the person thought better of that. */
export async function sendPrompt(
  services: Services,
  folder: Folder,
  { text, attached, way, thread, capture }: RequestParams<ChatPage, "send">,
  { agent, model, options, signal }: RunOptions & { signal: AbortSignal },
): Promise<boolean> {
  let runOn = thread;
  if (way === "here") {
    await requireFolderOn(folder, thread);
    // A thread that is named runs out of sight if the folder leaves it meanwhile.
    runOn = undefined;
  } else if (way === "fork") {
    const isCurrent = folder.status?.threadId === thread && folder.status?.capture === capture;
    // A fork from now takes along the edits that were made while visiting.
    const forked = await move(
      folder,
      "fork",
      isCurrent ? { agent, model } : { from: capture, parent: thread, agent, model },
    );
    if (!forked) return false;
    runOn = forked.id;
  } else if (way === "goto" && thread !== undefined) {
    if (!(await move(folder, "goto", { target: thread }))) return false;
  }
  if (way !== "background") services.selection.set(undefined);
  const params = { prompt: text, thread: runOn, agent, model, options, ...attachmentParams(attached) };
  const isStubInFolder = way !== "background" && folder.thread(runOn ?? thread)?.settings.stub !== undefined;
  return untilStarted(folder, async (request) => {
    const result = await folder.call("run", { ...params, request }, signal);
    if (!isStubInFolder) return result;
    await folder.refresh();
    services.selection.set({ folder: folder.id, thread: result.thread });
    offerResult(folder, result.thread);
    return result;
  });
}

/** A stub thread runs in a sandbox, so the folder stays where the turn began. */
function offerResult(folder: Folder, thread: string): void {
  const button = {
    title: "Bring the Result",
    command: "forkpoint.goto",
    argument: { folder: folder.id, thread },
  };
  offer("info", "A stub thread's turns run in a sandbox. To go on live, use New Thread afterwards.", [
    button,
  ]);
}

/**
 * Starts something that runs a turn, and waits only until that turn has begun. How it ends, a failure
 * included, is part of the conversation. False when the work ended with no turn.
 */
export async function untilStarted(
  folder: Folder,
  work: (request: string) => Promise<unknown>,
): Promise<boolean> {
  const request = randomUUID();
  let listener: { dispose(): void } | undefined;
  try {
    return await new Promise<boolean>((resolve, reject) => {
      listener = folder.onTurn((event) => {
        if (event.type === "started" && event.request === request) resolve(true);
      });
      work(request).then((value) => resolve(value !== undefined), reject);
    });
  } finally {
    listener?.dispose();
  }
}

/** The window can be a moment behind a `git switch`, or a goto made elsewhere. */
async function requireFolderOn(folder: Folder, thread: string | undefined): Promise<void> {
  if (thread === undefined) return;
  await folder.refresh();
  const { status } = folder;
  if (!status || status.threadId === thread) return;
  throw new Failure(
    "invalid_argument",
    `The folder has moved to "${status.thread}", so the prompt was not sent.`,
    "Send it again to run it there, or go back first.",
  );
}

function attachmentParams(attached: Attached[]): Pick<Params<"run">, "files" | "selection" | "images"> {
  const files = attached.filter(({ selected, image }) => !selected && !image).map(({ path }) => path);
  const images = attached.flatMap(({ image }) => image ?? []);
  const { path, selected } = attached.findLast((each) => each.selected) ?? {};
  if (path === undefined || !selected) return { files, images };
  return {
    files,
    images,
    selection: { path, startLine: selected.start, endLine: selected.end, text: selected.text },
  };
}
