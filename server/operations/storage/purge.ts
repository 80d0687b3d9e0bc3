/** Erasing a path or a text from all of history. The replacements are logged as one record, and only then is anything deleted. */

import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Scan } from "../../files/scanner.ts";
import { Failure, toErrorValue } from "../../protocol/errors.ts";
import { agentTitle } from "../../protocol/hosted-agents.ts";
import type { Purged } from "../../protocol/operations/storage.ts";
import { count, inSentence } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { sharingState } from "../sharing/state.ts";
import { finishErasing, type PurgePlan } from "./erase.ts";
import { planPathPurge } from "./purge-path.ts";
import { planTextPurge } from "./purge-text.ts";
import { survey } from "./verify.ts";

export async function purge(context: Context, { path, text, yes }: Parsed<"purge">): Promise<Purged> {
  const { workspace, signal } = context;
  const plan = (scan: () => Promise<Scan>): Promise<PurgePlan> => {
    if (path !== undefined && text === undefined) return planPathPurge(workspace, path, signal);
    if (text !== undefined && path === undefined) return planTextPurge(context, text, scan);
    throw new Failure("invalid_argument", "A purge takes either a path or a text.", "Give one of the two.");
  };
  if (!yes)
    throw confirmationRequired(
      await plan(() => workspace.lock((folder) => folder.scan(signal))),
      await outOfReach(workspace),
    );
  return workspace.lockAlone(async (folder) => {
    // A goto that is still open would keep its trees, and the contents with them.
    await folder.rollBackRewrite();
    await refuseDamage(workspace, signal);
    const found = await plan(() => folder.scan(signal));
    const records = await found.prepare();
    signal.throwIfAborted();
    await folder.record(() => [...records, newOperation("purge", `purge ${path ?? "a text"}`, null)]);
    // It is logged, and so has happened: an error now would deny that.
    const unfinished = await finishErasing(folder).then(
      () => [],
      (error: unknown) => [
        `Its bytes are still on the disk until \`forkpoint repair\` or the next host erases them. ${toErrorValue(error).message}`,
      ],
    );
    workspace.clients.announce("purged", {});
    const { captures, messages, live, copies } = found;
    const remaining = [...unfinished, ...found.remaining, ...(await outOfReach(workspace))];
    return { path: path ?? "", captures, messages, protected: live.length > 0, live, copies, remaining };
  });
}

function confirmationRequired(
  { subject, captures, messages, live, copies, remaining }: PurgePlan,
  elsewhere: string[],
): Failure {
  const sentences = [
    `This erases ${subject} for good from ${count(captures, "capture")} and ${count(messages, "message")}.`,
    live.length > 0 && `It stays in the folder, in ${inSentence(live)}, which captures then leave out.`,
    copies.length > 0 && `All or much of it stays captured as ${inSentence(copies)}.`,
    ...remaining,
    ...elsewhere,
  ];
  const hint = "It cannot be undone. To go ahead, repeat it with --yes.";
  return new Failure("confirmation_required", sentences.filter(Boolean).join("\n"), hint);
}

/** The places outside the store where a copy may be. */
async function outOfReach(workspace: Workspace): Promise<string[]> {
  const { history, repository, store } = workspace;
  const shares = Object.values((await sharingState(workspace)).data.remotes).filter(
    ({ threads }) => Object.keys(threads).length > 0,
  );
  const worktrees = new Set(
    (await workspace.elsewhere.all()).flatMap(({ info }) => (info.fetched ? [] : info.owner)),
  );
  const messages = [...history.events()].filter((event) => event.type === "message");
  const sessions = history.sessions.all().map(({ agent, id }) => `${agentTitle(agent)} ${id}`);
  const remotes =
    repository.layout() && ((await repository.git.ask(["remote"])) ?? "").split("\n").filter(Boolean);
  const earlierStores = readdirSync(dirname(store.directory))
    .map((name) => join(dirname(store.directory), name))
    .filter((path) => path.startsWith(`${store.directory}-replaced-`));
  const places = [
    messages.some(({ kind }) => kind === "configuration") && "what a model's provider was sent",
    sessions.length > 0 && `other agents' own sessions (${inSentence(sessions)})`,
    remotes && `git's history${remotes.length > 0 ? ` and its remotes (${inSentence(remotes)})` : ""}`,
    earlierStores.length > 0 &&
      `the history of an earlier folder at this path (${inSentence(earlierStores)})`,
    worktrees.size > 0 &&
      `the stores of other worktrees (${inSentence([...worktrees])}), with what landed or was forked there`,
    "backups",
  ];
  const listed = new Intl.ListFormat("en", { type: "disjunction" }).format(
    places.filter((place) => typeof place === "string"),
  );
  return [
    ...shares.map(({ title, threads }) => {
      const names = inSentence(Object.keys(threads).map((id) => history.thread(id)?.name ?? id));
      return `A purge does not change the threads shared on ${title}: ${names}. Share them again or withdraw them. What teammates have fetched cannot be called back.`;
    }),
    `A purge cannot reach ${listed}. If this is a key, revoke it.`,
  ];
}

/** Erasing deletes all that history does not name, which is only safe while the log and the packs are whole. */
async function refuseDamage(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { logFaults, inspection } = await survey(workspace, signal);
  if (logFaults.length + inspection.damagedPacks.length + inspection.damagedLoose.length === 0) return;
  throw new Failure(
    "store_damaged",
    "The store is damaged, so nothing was purged.",
    "Run `forkpoint repair`, then purge again.",
  );
}
