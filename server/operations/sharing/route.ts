/** Lets every operation name a thread from elsewhere, or a commit, without knowing of either. */
import { diffTrees } from "../../files/trees.ts";
import type { History } from "../../history/history.ts";
import { findTarget, NUMBERED_TURN } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure, toResult } from "../../protocol/errors.ts";
import { fetchedFilesWarning } from "../../protocol/sharing-phrases.ts";
import type { OperationName } from "../../protocol/table.ts";
import type { Arrival, Warning } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import type { ForeignThread } from "../../workspace/elsewhere/source.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { captureInCommit } from "../notes/origin.ts";
import { copyThread } from "./copy-thread.ts";
import { sharingState } from "./state.ts";

type Params = Record<string, unknown>;
type Handler = (context: Context, params: Params) => unknown;

const NAMING = ["target", "thread", "threads", "from", "to", "parent", "turn"];
/** These only read history, and do so where it lies. All others work on a copy. */
const READERS = new Set<OperationName>([
  "show",
  "file",
  "diff",
  "conversation",
  "timeline",
  "forkPoints",
  "notes",
  "describe",
  "compare",
  "exportPatch",
]);
const EXTENDERS = new Set<OperationName>([
  "run",
  "retry",
  "resume",
  "rename",
  "drop",
  "reopen",
  "ship",
  "previewShip",
  "share",
  "previewShare",
  "unshare",
]);
/** These put its files in the folder, or where something runs. */
const ADMITTERS = new Set<OperationName>([
  "goto",
  "fork",
  "restore",
  "revert",
  "edit",
  "regenerate",
  "rewind",
  "tryWays",
  "check",
  "bisect",
]);

export async function route(
  context: Context,
  name: OperationName,
  params: Params,
  handler: Handler,
): Promise<unknown> {
  const { workspace } = context;
  const { history, elsewhere } = workspace;
  const names = NAMING.flatMap((key) => params[key]).filter((value) => typeof value === "string");
  const foreign = new Set<ForeignThread>();
  const copies = new Set<Thread>();
  let hasLocal = false;
  for (const given of names) {
    const local = await toResult(() => threadOf(history, given));
    const copy = local.ok && local.value?.owner ? local.value : undefined;
    const isUnknown = !local.ok && local.error.code === "not_found";
    const found =
      copy || isUnknown
        ? ((await elsewhere.find(copy?.id ?? given)) ??
          (await elsewhere.find(given.replace(NUMBERED_TURN, "$1"))))
        : undefined;
    if ((found ?? (name !== "drop" && copy)) && EXTENDERS.has(name)) {
      throw new Failure(
        "fork_required",
        `"${given}" is from elsewhere, so it can be read and forked, but not changed or passed on.`,
        "Fork it, and go on there.",
      );
    }
    const landed =
      isUnknown &&
      !found &&
      (name === "show" || name === "conversation") &&
      (await captureInCommit(context, given));
    if (landed)
      return handler({ ...context, workspace: landed.workspace }, { ...params, target: landed.capture.id });
    if (found) foreign.add(found);
    else hasLocal = true;
    if (copy && !found) copies.add(copy);
  }
  const [first] = foreign;
  if (first && READERS.has(name)) {
    const home =
      foreign.size === 1 && !hasLocal
        ? (await elsewhere.open(first)).workspace
        : await elsewhere.together([...foreign]);
    return handler({ ...context, workspace: home }, params);
  }
  const warnings: Warning[] = [];
  if (ADMITTERS.has(name)) {
    for (const copy of copies) warnings.push(...(await admit(context, workspace, copy.id)));
    for (const each of foreign)
      warnings.push(...(await admit(context, await elsewhere.together([each]), each.info.id)));
  }
  for (const thread of foreign) await copyThread(context, thread);
  const value = await handler(context, params);
  const isArrival = warnings.length > 0 && typeof value === "object" && value !== null && "visiting" in value;
  return isArrival ? { ...value, warnings: [...warnings, ...((value as Arrival).warnings ?? [])] } : value;
}

function threadOf(history: History, name: string): Thread | undefined {
  const target = findTarget(history, name);
  return target.type === "thread" ? target.thread : history.thread(target.capture.thread);
}

/** Tells the person, once for each version of a fetched thread, that its files can run code. They may refuse. */
async function admit(
  { workspace, client, signal }: Context,
  { history, objects }: Workspace,
  id: string,
): Promise<Warning[]> {
  const { fetched, owner = "", tip } = history.thread(id) ?? {};
  const state = await sharingState(workspace);
  if (!fetched || !tip || state.data.admitted.includes(tip)) return [];
  // Any of its captures may be the one that is meant.
  const paths = new Set<string>();
  let before = history.present?.tree ?? null;
  for (const { tree } of history.captures.filter(({ thread }) => thread === id)) {
    for (const { path, after } of await diffTrees(objects, before, tree)) if (after) paths.add(path);
    before = tree;
  }
  const message = fetchedFilesWarning(owner, [...paths]);
  if (client.serves("admitFiles") && !(await client.request("admitFiles", { message }, signal)))
    throw new Failure("cancelled", "The files were not let in.");
  await state.update(({ admitted }) => admitted.push(tip));
  return [{ code: "fetched_files", message }];
}
