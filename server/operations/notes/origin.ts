/** Who wrote a line: along the captures, and where git brought it, through its commit to the work that landed. */
import { blame, type Blame } from "../../notes/blame.ts";
import { lineMap } from "../../notes/line-map.ts";
import { Failure } from "../../protocol/errors.ts";
import type { CommitInfo } from "../../protocol/notes.ts";
import { blameLine, findCommit } from "../../repository/blame.ts";
import { changesBetween } from "../../repository/commits.ts";
import type { Context } from "../../workspace/context.ts";
import { commitUnder } from "../../workspace/git/heads.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import {
  addedByCommit,
  capturedLines,
  committedLines,
  isWork,
  MAX_FILES,
  tellingLines,
} from "./added-lines.ts";
import { type Writer, writerIn } from "./landing.ts";

export interface Origin extends Writer {
  /** Set if the record has no better answer than this commit. */
  commit?: CommitInfo;
  /** The writer is not on the way that the captures lead. */
  hasLanded: boolean;
}

/** Work can be stashed and popped many times. */
const MAX_HOPS = 20;
const LINES_ASKED = 10;

export async function originOf(workspace: Workspace, start: Blame): Promise<Origin> {
  const { sources, lineage } = workspace.notes;
  const found: Writer = { ...(await blame(sources, lineage, start)), workspace };
  const asked = new Set<string>();
  let writer = found;
  while (!isAgents(writer)) {
    const committed = await commitOf(writer);
    if (!committed) return landedAs(await behindEdits(workspace, writer), found);
    const { commit, path, line } = committed;
    const next = asked.has(commit.id) ? undefined : await writerIn(workspace, { commit }, path, line - 1);
    if (!next) return { ...landedAs(writer, found), commit };
    if (isWork(next.capture)) return landedAs(await behindEdits(workspace, next), found);
    asked.add(commit.id);
    writer = next;
  }
  return landedAs(writer, found);
}

function landedAs(writer: Writer, found: Writer): Origin {
  return { ...writer, hasLanded: writer.capture !== found.capture };
}

/** The end of the last turn, or else the last edits, whose work a commit holds. Undefined if the name is no commit's. */
export async function captureInCommit(
  context: Context,
  name: string,
): Promise<Pick<Writer, "workspace" | "capture"> | undefined> {
  const { workspace, signal } = context;
  const { git } = workspace.repository;
  const commit = workspace.repository.layout() && (await findCommit(git, name));
  if (!commit) return undefined;
  const merged = await findCommit(git, `${commit.id}^2`);
  if (merged) return captureInCommit(context, merged.id);
  const parent = await findCommit(git, `${commit.id}^`);
  const writers: Writer[] = [];
  for (const { path } of (await changesBetween(git, parent?.id ?? null, commit.id)).slice(0, MAX_FILES)) {
    for (const { index } of tellingLines(await addedByCommit(workspace, commit.id, path), LINES_ASKED)) {
      signal.throwIfAborted();
      const writer = await writerIn(workspace, { commit }, path, index);
      if (writer && isWork(writer.capture)) writers.push(await behindEdits(workspace, writer));
    }
  }
  const last = writers
    .sort((a, b) => Number(isAgents(a)) - Number(isAgents(b)) || a.capture.time - b.capture.time)
    .at(-1);
  if (last) {
    const { turn } = last.capture;
    const end = last.workspace.history.captures.findLast(
      (capture) => capture.kind === "turn" && capture.turn === turn,
    );
    return { workspace: last.workspace, capture: end ?? last.capture };
  }
  // A commit that only deletes has no line to ask about.
  const made = workspace.history.capture(
    workspace.history.headMoves.find(({ commits }) => commits.includes(commit.id))?.capture,
  );
  if (made && isWork(made)) return { workspace, capture: made };
  throw new Failure(
    "not_found",
    `The commit ${commit.id.slice(0, 7)} holds no work that is recorded here.`,
    "If a teammate made it, ask them to share its thread, and run `forkpoint fetch`.",
  );
}

function isAgents({ capture }: Writer): boolean {
  return capture.author.type === "agent" && isWork(capture);
}

async function behindEdits(local: Workspace, start: Writer): Promise<Writer> {
  let writer = start;
  for (let hops = 0; hops < MAX_HOPS && !isAgents(writer) && writer.capture.kind !== "start"; hops++) {
    const earlier = await writerIn(
      local,
      { edits: writer.capture, home: writer.workspace },
      writer.at.path,
      writer.at.line - 1,
    );
    if (!earlier) break;
    writer = earlier;
  }
  return writer;
}

/** The commit that added a line, if the commit under its capture has it. */
async function commitOf({
  workspace,
  capture,
  at,
}: Writer): Promise<{ commit: CommitInfo; path: string; line: number } | undefined> {
  const { repository } = workspace;
  const [under, prefix] = [commitUnder(capture), repository.layout()?.prefix];
  if (!under || prefix === undefined) return undefined;
  const map = lineMap(
    await capturedLines(workspace, capture, at.path),
    await committedLines(workspace, under, at.path),
  );
  const line = (map[at.line - 1] ?? -1) + 1;
  const found = line > 0 ? await blameLine(repository.git, under, at.path, line) : undefined;
  return (
    found && {
      ...found,
      path: found.path && found.path.startsWith(prefix) ? found.path.slice(prefix.length) : at.path,
    }
  );
}
