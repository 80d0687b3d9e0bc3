/** What a branch and a patch have in common. */
import { filterPaced } from "../../base/pace.ts";
import { readManifest } from "../../files/manifest.ts";
import { listFiles } from "../../files/trees.ts";
import { findCapture } from "../../history/lookup.ts";
import type { Exported, ExportedPatch } from "../../protocol/operations/git.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { FileVersion, Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { type CommittedFile, committedFiles, overlookedPaths } from "../../repository/commits.ts";
import { fieldsOf } from "../../repository/git.ts";
import { flag } from "../../repository/settings.ts";
import type { Staging } from "../../repository/staging.ts";
import type { Context } from "../../workspace/context.ts";
import { commitUnder } from "../../workspace/git/heads.ts";
import { inStaging, workingFile } from "../../workspace/git/versions.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** A capture from before there was a repository has only today's HEAD to be based on. */
export function baseOf({ repository }: Workspace, tip: CaptureRecord): string | null {
  return (tip.git ? commitUnder(tip) : repository.head()?.commit) ?? null;
}

/** Brings an index that began as `base` to one snapshot after another, and gives git's tree of each. */
export async function snapshotStager(
  workspace: Workspace,
  staging: Staging,
  base: string | null,
): Promise<(snapshot: Snapshot) => Promise<string>> {
  const { objects, repository } = workspace;
  const staged = new Map<string, FileVersion | CommittedFile>(await committedFiles(repository.git, base));
  const submodules = [...staged].filter(([, { mode }]) => mode === "submodule").map(([path]) => path);
  const overlooked = await overlookedPaths(repository.git);
  // On macOS a name may be saved with its accents apart, and git then joins them.
  const composes = await flag(repository.git, "core.precomposeUnicode");
  const asGitNames = <Named extends { path: string }>(entries: Named[]): Named[] =>
    composes ? entries.map((entry) => ({ ...entry, path: entry.path.normalize("NFC") })) : entries;
  const tracked = [...staged.keys()];
  const holdsTracked = (folder: string): boolean => tracked.some((path) => path.startsWith(`${folder}/`));
  return async (snapshot) => {
    const skipped = asGitNames((await readManifest(objects, snapshot.manifest)).skipped);
    // A repository inside this one keeps its own files.
    const nested = skipped.flatMap(({ path }) => /^(.+)\/\.git$/.exec(path)?.slice(1) ?? []);
    const foreign = new Set([...submodules, ...nested.filter((folder) => !holdsTracked(folder))]);
    const files = await filterPaced(
      asGitNames(await listFiles(objects, snapshot.tree)),
      ({ path }) => !isCoveredBy(foreign, path) && !overlooked.has(path),
    );
    // What a capture left out was not deleted.
    const kept = new Set([...foreign, ...overlooked, ...skipped.map(({ path }) => path)]);
    const present = new Set(files.map(({ path }) => path));
    const removed = await filterPaced(
      staged.keys(),
      (path) => !present.has(path) && !isCoveredBy(kept, path),
    );
    const changed = await filterPaced(
      files,
      ({ path, id, mode }) => staged.get(path)?.id !== id || staged.get(path)?.mode !== mode,
    );
    for (const path of removed) staged.delete(path);
    for (const file of changed) staged.set(file.path, file);
    return staging.stage(
      changed.map((file) => workingFile(workspace, file.path, file)),
      removed,
    );
  };
}

/** How the index now differs from `base`. */
export async function describeExport(
  { repository }: Workspace,
  staging: Staging,
  base: string | null,
): Promise<Exported> {
  const prefix = repository.layout()?.prefix ?? "";
  const fields = fieldsOf(await staging.compare(base, ["--name-status", "--no-renames", "-z"]));
  const files: Exported["files"] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const status = fields[at] === "A" ? "added" : fields[at] === "D" ? "deleted" : "modified";
    files.push({ path: fields[at + 1]?.slice(prefix.length) ?? "", status });
  }
  const tracked = new Set(await repository.git.fields(["ls-files", "-z"]));
  const untracked = files.filter(({ path, status }) => status === "added" && !tracked.has(path));
  return { base, files, untracked: untracked.map(({ path }) => path) };
}

export function exportPatch(
  { workspace }: Context,
  { thread }: Parsed<"exportPatch">,
): Promise<ExportedPatch> {
  const tip = findCapture(workspace.history, thread);
  const base = baseOf(workspace, tip);
  return inStaging(workspace, base, async (staging) => {
    staging.keepObjectsApart();
    const stage = await snapshotStager(workspace, staging, base);
    await stage(tip);
    const patch = await staging.compare(base, ["--patch", "--binary", "--find-renames"]);
    return { ...(await describeExport(workspace, staging, base)), base64: patch.toString("base64") };
  });
}
