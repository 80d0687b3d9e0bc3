import { differences } from "../../files/differences.ts";
import { readManifest } from "../../files/manifest.ts";
import { fileAt } from "../../files/trees.ts";
import { baselineOf, homeOf } from "../../history/lineage.ts";
import { findCapture, findTarget } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { CapturedFile, Shown } from "../../protocol/operations/captures.ts";
import { shortId } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import { latestCheck } from "../../workspace/checks.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture, describeThread } from "../../workspace/describe.ts";
import { ownPaths } from "../../workspace/records.ts";
import { describeChanges } from "./diff.ts";
import { refuseLeftOut } from "./left-out.ts";

export async function show(context: Context, { target, patch }: Parsed<"show">): Promise<Shown> {
  const { workspace } = context;
  const { history, objects } = workspace;
  const capture = findCapture(history, target);
  const named =
    target === undefined ? { type: "thread" as const, thread: history.current } : findTarget(history, target);
  const before = baselineOf(history, capture);
  const { changes } = await differences(objects, before, capture);
  // A turn that shared the folder also holds the other agent's changes.
  const previous = capture.outcome?.mixed ? history.event(capture.parent) : undefined;
  const own = previous && ownPaths(history, objects, previous, capture);
  return {
    capture: describeCapture(history, capture),
    thread: describeThread(
      workspace,
      named.type === "thread" ? named.thread : (named.seenFrom ?? homeOf(history, capture)),
    ),
    before: before?.id ?? null,
    check: await latestCheck(workspace, capture),
    files: await describeChanges(
      context,
      changes.filter(({ path }) => own?.has(path) ?? true),
      patch,
    ),
    skipped: (await readManifest(objects, capture.manifest)).skipped,
  };
}

export async function file(
  { workspace: { history, objects } }: Context,
  { target, path }: Parsed<"file">,
): Promise<CapturedFile> {
  const capture = findCapture(history, target);
  const entry = fileAt(objects, capture.tree, path);
  if (!entry) {
    await refuseLeftOut(objects, capture, [path]);
    throw new Failure(
      "not_found",
      `Capture ${shortId(capture.id)} has no file "${path}".`,
      "Give a file's path from the top of the workspace.",
    );
  }
  return { base64: (await objects.readBlob(entry.id)).toString("base64"), type: entry.mode };
}
