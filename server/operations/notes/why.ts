import { homeOf, turnUpTo } from "../../history/lineage.ts";
import { lineAfter } from "../../notes/blame.ts";
import { reversed } from "../../notes/sources.ts";
import type { LineOrigin, Provenance } from "../../protocol/notes.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import { promptLabel, readBodies } from "../../turns/messages.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture } from "../../workspace/describe.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { scanFolder, stepToEditor } from "./folder.ts";
import { locateFile } from "./locate.ts";
import { originOf } from "./origin.ts";

const MAX_SHOWN = 1000;

export async function why(context: Context, position: Parsed<"why">): Promise<LineOrigin> {
  const { workspace } = context;
  const { sources } = workspace.notes;
  const { line } = position;
  const folder = await scanFolder(context);
  const file = await locateFile(workspace, folder.tree, position);
  const text = (await sources.text(file.blob)).split("\n")[line - 1]?.slice(0, MAX_SHOWN) ?? "";
  const { capture } = folder;
  if (!capture) return { text, written: null };

  const pending = await stepToEditor(workspace, capture.tree, folder, position).changesSince(capture.tree);
  const captured = await lineAfter(sources, reversed(pending), { ...file, line });
  if (!captured) return { text, written: null };
  const { at, commit, ...writer } = await originOf(workspace, { capture, at: captured });
  const provenance = await provenanceOf(writer.workspace, writer.capture);
  return { text, written: { ...provenance, path: at.path, line: at.line }, commit };
}

export async function provenanceOf(workspace: Workspace, capture: CaptureRecord): Promise<Provenance> {
  const { history } = workspace;
  // Files that were carried here changed from where they came from.
  const parent = workspace.notes.lineage.parentOf(capture)?.id ?? null;
  return {
    capture: { ...describeCapture(history, capture), parent },
    thread: homeOf(history, capture).name,
    turnEnd:
      capture.kind === "step"
        ? history.captures.findLast(({ kind, turn }) => kind === "turn" && turn === capture.turn)?.id
        : undefined,
    prompt: capture.author.type === "agent" ? await promptOf(workspace, capture) : undefined,
  };
}

async function promptOf(workspace: Workspace, capture: CaptureRecord): Promise<string | undefined> {
  const [prompt] = await readBodies(workspace, turnUpTo(workspace.history, capture), "prompt");
  return prompt && promptLabel(prompt.text);
}
