import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import { count, inSentence } from "../../server/protocol/phrases.ts";
import { shareSummary } from "../../server/protocol/sharing-phrases.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { confirm } from "../ask.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import type { Commands, Invocation } from "./register.ts";
import { threadOf } from "./targets.ts";

export const sharingCommands: Commands = { share, unshare, fetch, describe };

/** The dialog lists this many of each kind. The report behind it has them all. */
const IN_DIALOG = 4;

const isOwn = ({ owner, folded }: ThreadInfo): boolean => !owner && !folded;

async function share(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const thread = (await threadOf(invocation, "Share a Thread", isOwn))?.id;
  if (!thread) return;
  const { remote, value: preview } = await withRemote("Looking at what would leave", (remote, signal) =>
    folder.call("previewShare", { thread, remote }, signal),
  );
  const { turns, uncommitted, secrets } = preview;
  if ([turns, uncommitted, secrets].some(({ length }) => length > IN_DIALOG))
    await openReport("What would leave.txt", [shareSummary(preview)]);
  if (
    !(await confirm(
      `Share "${folder.titleOf(thread)}"?`,
      shareSummary(preview, IN_DIALOG),
      secrets.length > 0 ? "Share Anyway" : "Share",
    ))
  )
    return;
  const shared = await whileWorking("Sharing", (signal) =>
    folder.call("share", { thread, remote, head: preview.head, yes: true }, signal),
  );
  offer("info", `Shared "${folder.titleOf(thread)}" on ${shared.remote}.`, [
    { title: "Withdraw", command: "forkpoint.unshare", argument: { folder: folder.id, thread } },
  ]);
}

async function unshare(invocation: Invocation): Promise<void> {
  const thread = (await threadOf(invocation, "Withdraw a Shared Thread", isOwn))?.id;
  if (!thread) return;
  const { value } = await withRemote("Withdrawing", (remote, signal) =>
    invocation.folder.call("unshare", { thread, remote }, signal),
  );
  offer(
    "info",
    value.changed
      ? `Withdrew "${invocation.folder.titleOf(thread)}" from ${value.remote}. Whoever has forked it keeps their copy.`
      : `"${invocation.folder.titleOf(thread)}" is not shared on ${value.remote}.`,
  );
}

async function fetch({ folder }: Invocation): Promise<void> {
  const { value } = await withRemote("Fetching threads", (remote, signal) =>
    folder.call("fetch", { remote }, signal),
  );
  const { remote, threads, refused } = value;
  // The tree shows nothing before the first capture.
  if (threads.length > 0 && !folder.status?.capture) await folder.call("capture", {});
  await folder.refresh();
  const news =
    threads.length > 0
      ? `Fetched ${count(threads.length, "thread")}: ${inSentence(threads.map(({ name }) => name))}.`
      : `Nothing new on ${remote}.`;
  const refusals = refused
    .slice(0, IN_DIALOG)
    .map(({ owner, reason }) => ` Refused from ${owner}: ${reason}`);
  offer(refused.length > 0 ? "warning" : "info", news + refusals.join(""));
}

async function describe(invocation: Invocation): Promise<void> {
  const thread = (await threadOf(invocation, "Copy a Pull Request Description"))?.id;
  if (!thread) return;
  const { title, body } = await invocation.folder.call("describe", { thread });
  await vscode.env.clipboard.writeText(body);
  offer("info", `Copied the description of "${title}".`);
}

/** Asks for a remote only where git's settings leave the choice open. */
async function withRemote<Value>(
  title: string,
  work: (remote: string | undefined, signal: AbortSignal) => Promise<Value>,
): Promise<{ remote?: string; value: Value }> {
  try {
    return { value: await whileWorking(title, (signal) => work(undefined, signal)) };
  } catch (error) {
    if (!(error instanceof Failure) || !error.hint?.includes("--remote")) throw error;
    const remote = await vscode.window.showInputBox({
      title: error.message,
      prompt: "Another remote's name, or an address",
    });
    if (!remote) throw new Failure("cancelled", "No remote was chosen.");
    return { remote, value: await whileWorking(title, (signal) => work(remote, signal)) };
  }
}
