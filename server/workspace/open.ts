import { join } from "node:path";
import { openDirectory } from "../files/directory.ts";
import { History } from "../history/history.ts";
import { repairAndApply } from "../history/repair.ts";
import { Failure } from "../protocol/errors.ts";
import { limits } from "../protocol/limits.ts";
import { openRepository } from "../repository/repository.ts";
import { openStore } from "../store/store.ts";
import { markWorktree } from "./elsewhere/worktrees.ts";
import type { LockedFolder } from "./locked-folder.ts";
import { newId, person } from "./records.ts";
import { Secrets } from "./secrets.ts";
import { Workspace } from "./workspace.ts";

interface WorkspaceLocation {
  /** The folder's real path. */
  root: string;
  home: string;
  env: NodeJS.ProcessEnv;
}

/** Opens the folder's store and folds its log. Undefined means that another host has it. */
export async function loadWorkspace({ root, home, env }: WorkspaceLocation): Promise<Workspace | undefined> {
  const maxFileBytes = sizeCap(env.FORKPOINT_MAX_FILE_MB);
  const opened = await openStore({ home, folder: root });
  if (!opened) return undefined;
  const { store, records } = opened;
  const history = new History();
  for (const record of records) repairAndApply(history, record);
  const repository = openRepository(root, env);
  markWorktree(store.directory, repository.layout());
  const secrets = new Secrets(history);
  const directory = openDirectory({
    root,
    objects: store.objects,
    cacheFile: store.cachePath("files"),
    excluded: [home],
    maxFileBytes,
    rules: repository,
    purgedText: secrets,
    watch: (["scan", "watchman"] as const).find((mode) => mode === env.FORKPOINT_WATCH),
    env,
    gitObjects() {
      const layout = repository.layout();
      return layout && join(layout.commonDirectory, "objects");
    },
  });
  directory.protect(history.journal.protectedPaths);
  const workspace = new Workspace({
    root,
    home,
    maxFileBytes,
    store,
    history,
    directory,
    repository,
    secrets,
  });
  if (!history.journal.position) await workspace.lock(takeFirstPosition);
  return workspace;
}

async function takeFirstPosition(folder: LockedFolder): Promise<void> {
  const [survivor] = folder.workspace.history.threads();
  if (survivor) {
    await folder.record(() => [{ type: "position", thread: survivor.id, capture: survivor.tip }]);
    return;
  }
  const id = newId();
  const origin = { base: null, root: null, parent: null };
  await folder.record(() => [
    { type: "thread", id, name: "main", time: Date.now(), author: person, ...origin, settings: {} },
    { type: "position", thread: id, capture: null },
  ]);
}

function sizeCap(megabytes: string | undefined): number {
  if (!megabytes) return limits.fileBytes;
  const value = Number(megabytes);
  if (value > 0 && value <= 1024) return Math.floor(value * 1024 * 1024);
  throw new Failure(
    "invalid_argument",
    `FORKPOINT_MAX_FILE_MB is "${megabytes}", which is not a number of MiB up to 1024.`,
    "Correct it or unset it.",
  );
}
