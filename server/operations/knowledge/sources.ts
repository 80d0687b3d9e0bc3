import { existsSync } from "node:fs";
import { resolve, sep } from "node:path";
import { findThread, knowledgeOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { knowledgeLimits } from "../../knowledge/document-reader.ts";
import { pathInside } from "../../protocol/containment.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Knowledge } from "../../protocol/operations/knowledge.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export async function addKnowledge(
  { workspace }: Context,
  { path }: Parsed<"addKnowledge">,
): Promise<Knowledge> {
  const location = resolve(workspace.root, path);
  if (!existsSync(location)) {
    const hint = "Give a document or a folder, by an absolute path or one relative to the workspace.";
    throw new Failure("not_found", `There is nothing at ${location}.`, hint);
  }
  await workspace.knowledge.revise(async (present, reader) => {
    const sources = [...new Set([...present, sourceName(workspace, path)])];
    if (!(await reader.survey(sources)).isOverLimit) return sources;
    const { entries, totalBytes } = knowledgeLimits;
    throw new Failure(
      "limit_exceeded",
      `With ${path}, knowledge would be over its limit of ${entries.toLocaleString("en")} files or ${totalBytes / 2 ** 20} MiB.`,
      "Add only the subfolders that hold documents, or remove another source.",
    );
  });
  return describeLatest(workspace);
}

export async function removeKnowledge(
  { workspace }: Context,
  { path }: Parsed<"removeKnowledge">,
): Promise<Knowledge> {
  const source = sourceName(workspace, path);
  await workspace.knowledge.revise((sources) => {
    if (sources.includes(source)) return sources.filter((other) => other !== source);
    throw new Failure(
      "not_found",
      `${source} was not added as a source.`,
      "List them with `forkpoint knowledge list`.",
    );
  });
  return describeLatest(workspace);
}

export async function listKnowledge({ workspace }: Context, params: Parsed<"knowledge">): Promise<Knowledge> {
  const thread = findThread(workspace.history, params.thread);
  await workspace.knowledge.refresh();
  return describe(workspace, knowledgeOf(workspace.history, thread), thread);
}

/** A source inside the workspace is named relative to it, so that it follows a rename. */
function sourceName({ root }: Workspace, path: string): string {
  const location = resolve(root, path);
  return (pathInside(root, location) ?? location.replaceAll(sep, "/")) || ".";
}

function describeLatest(workspace: Workspace): Promise<Knowledge> {
  return describe(workspace, workspace.history.knowledge.at(-1)?.id, workspace.history.current);
}

async function describe(
  workspace: Workspace,
  revision: string | undefined,
  thread: Thread,
): Promise<Knowledge> {
  const { history } = workspace;
  const { sources, documents, skipped } = await workspace.knowledge.read(revision);
  const pinned = knowledgeOf(history, thread) === history.knowledge.at(-1)?.id ? undefined : thread.name;
  return {
    revision: revision ?? null,
    sources,
    documents: documents.map(({ path }) => path),
    skipped,
    pinned,
  };
}
