import { homeOf, turnUpTo } from "../../history/lineage.ts";
import type { Provenance } from "../../protocol/notes.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { promptLabel, readBodies } from "../../turns/messages.ts";
import { describeCapture } from "../../workspace/describe.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export async function provenanceOf(workspace: Workspace, capture: CaptureRecord): Promise<Provenance> {
  const { history } = workspace;
  // Files that were carried here changed from where they came from.
  const parent = workspace.notes.lineage.parentOf(capture)?.id ?? null;
  return {
    capture: { ...describeCapture(history, capture), parent },
    thread: homeOf(history, capture).name,
    prompt: capture.author.type === "agent" ? await promptOf(workspace, capture) : undefined,
  };
}

async function promptOf(workspace: Workspace, capture: CaptureRecord): Promise<string | undefined> {
  const [prompt] = await readBodies(workspace, turnUpTo(workspace.history, capture), "prompt");
  return prompt && promptLabel(prompt.text);
}
