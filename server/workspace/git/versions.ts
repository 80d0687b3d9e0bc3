/** Between captured files and committed ones, whose bytes differ wherever git converts line endings or filters. */
import { pace } from "../../base/pace.ts";
import { fileAt } from "../../files/trees.ts";
import { Failure } from "../../protocol/errors.ts";
import type { FileVersion, ObjectId } from "../../protocol/snapshot.ts";
import type { CommittedFile } from "../../repository/commits.ts";
import type { Layout } from "../../repository/layout.ts";
import { flag } from "../../repository/settings.ts";
import { type Staging, type WorkingFile, withStaging } from "../../repository/staging.ts";
import type { Workspace } from "../workspace.ts";

/** Some paths as one commit has them. Undefined stands for a path that it lacks. */
export interface CommitSide {
  commit: string | null;
  files: ReadonlyMap<string, CommittedFile | undefined>;
}

/** The paths whose contents in a captured tree `git diff` would find to be the commit's. */
export async function pathsAsCommitted(
  workspace: Workspace,
  tree: ObjectId,
  { commit, files }: CommitSide,
): Promise<Set<string>> {
  const same = new Set<string>();
  const unsure: WorkingFile[] = [];
  for (const [path, committed] of files) {
    await pace();
    const captured = fileAt(workspace.objects, tree, path);
    if (captured?.id === committed?.id) same.add(path);
    else if (captured && committed && captured.mode !== "symlink")
      unsure.push(workingFile(workspace, path, captured));
  }
  if (unsure.length === 0) return same;
  const ids = await inStaging(workspace, commit, (staging) => staging.identify(unsure));
  for (const { path } of unsure) if (ids.get(path) === files.get(path)?.id) same.add(path);
  return same;
}

/** Stores committed files as a checkout would write them, but for those that are over the size cap or hold purged text. */
export async function importFiles(
  workspace: Workspace,
  { commit, files }: CommitSide,
): Promise<Map<string, FileVersion>> {
  const { maxFileBytes, objects, repository, secrets } = workspace;
  const versions = new Map<string, FileVersion>();
  const paths = [...files].filter(([, file]) => file).map(([path]) => path);
  if (paths.length === 0) return versions;
  const writesLinks = (await flag(repository.git, "core.symlinks")) !== false;
  const modeOf = (file: CommittedFile | undefined): FileVersion["mode"] => {
    if (file?.mode === "symlink" && writesLinks) return "symlink";
    return file?.mode === "executable" && process.platform !== "win32" ? "executable" : "file";
  };
  await inStaging(workspace, commit, async (staging) => {
    for await (const [path, bytes] of staging.checkOut(paths)) {
      if (bytes.length <= maxFileBytes && !secrets.holdsPurgedText(bytes, path))
        versions.set(path, { id: objects.putBlob(bytes), mode: modeOf(files.get(path)) });
    }
  });
  return versions;
}

export function workingFile({ objects }: Workspace, path: string, { id, mode }: FileVersion): WorkingFile {
  return { path, mode, read: () => objects.readBlob(id) };
}

export function inStaging<Value>(
  workspace: Workspace,
  commit: string | null,
  work: (staging: Staging) => Promise<Value>,
): Promise<Value> {
  const { repository, store } = workspace;
  return withStaging(
    { git: repository.git, layout: requireLayout(workspace), under: store.directory },
    commit,
    work,
  );
}

export function requireLayout({ repository, root }: Workspace): Layout {
  const layout = repository.layout();
  if (layout) return layout;
  throw new Failure("invalid_argument", `${root} is not in a git repository.`, "Make one with `git init`.");
}
