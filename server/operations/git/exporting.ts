/** What a branch and a patch have in common. */
import { filterPaced } from "../../base/pace.ts";
import { readManifest } from "../../files/manifest.ts";
import { diffTrees, listFiles } from "../../files/trees.ts";
import { ancestry } from "../../history/lineage.ts";
import { findTarget, onThread, type ThreadCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import { inSentence } from "../../protocol/phrases.ts";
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
import { isAtTipOf } from "../../workspace/position.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** What is exported. If that is the thread that the folder is on, it has the edits that were saved until now. */
export async function placeToExport({ workspace, signal }: Context, name: string): Promise<ThreadCapture> {
  const { history, turns } = workspace;
  const target = findTarget(history, name);
  if (target.type === "thread" && isAtTipOf(workspace, target.thread) && turns.inFolder().length === 0)
    await workspace.lock((folder) => folder.saveAndCapture(signal));
  const place = onThread(history, target);
  const marked = await filesWithMarkers(workspace, place.capture);
  if (marked.length === 0) return place;
  throw new Failure(
    "conflict",
    `"${name}" has conflict markers in ${inSentence(marked)}, so it was not exported.`,
    "Go there, resolve them, and export it again.",
  );
}

/** Only markers that came with a capture count, since a project may have files that hold some on purpose. */
async function filesWithMarkers({ history, objects }: Workspace, tip: CaptureRecord): Promise<string[]> {
  const line = [...ancestry(history, tip)];
  const marked: string[] = [];
  const hasMarkers = async (file: FileVersion | undefined): Promise<boolean> =>
    file !== undefined &&
    /^<{7} [^]*^={7}\r?$[^]*^>{7} /m.test((await objects.readBlob(file.id)).toString("latin1"));
  const start = line.find((capture) => commitUnder(capture) !== commitUnder(tip)) ?? line.at(-1) ?? tip;
  for (const { path, before, after } of await diffTrees(objects, start.tree, tip.tree))
    if ((await hasMarkers(after)) && !(await hasMarkers(before))) marked.push(path);
  return marked;
}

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

export async function exportPatch(
  context: Context,
  { thread }: Parsed<"exportPatch">,
): Promise<ExportedPatch> {
  const { workspace } = context;
  const { capture: tip } = await placeToExport(context, thread);
  const base = baseOf(workspace, tip);
  return inStaging(workspace, base, async (staging) => {
    staging.keepObjectsApart();
    const stage = await snapshotStager(workspace, staging, base);
    await stage(tip);
    const patch = await staging.compare(base, ["--patch", "--binary", "--find-renames"]);
    return { ...(await describeExport(workspace, staging, base)), base64: patch.toString("base64") };
  });
}
