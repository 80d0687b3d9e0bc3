import type { Scan } from "../../files/directory.ts";
import type { Captured } from "../../protocol/operations/captures.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { hasEdits, hasNewKnowledge, hasNewSkips } from "../../workspace/pending-changes.ts";
import { saveUnsavedText } from "../../workspace/unsaved-text.ts";

export function capture(
  { workspace, client, signal }: Context,
  { label }: Parsed<"capture">,
): Promise<Captured> {
  const worthIt = async (scan: Scan): Promise<boolean> =>
    Boolean(label) ||
    hasNewKnowledge(workspace) ||
    (await hasEdits(workspace, scan)) ||
    hasNewSkips(workspace, scan);

  return workspace.lock(async (folder) => {
    const layout = workspace.history.present ? undefined : workspace.repository.layout();
    const notice = layout?.prefix
      ? `This history is of ${workspace.root} alone, and the top of its repository is ${layout.top}. To cover all of it, capture there.`
      : undefined;
    await saveUnsavedText(folder, signal);
    const details = { kind: "manual", author: client.author, label: label || undefined } as const;
    const { capture, created, scan } = await folder.capture(details, { signal, when: worthIt });
    return { id: capture.id, created, changed: created ? capture.changed : 0, skipped: scan.skipped, notice };
  });
}
