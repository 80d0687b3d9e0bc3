import * as vscode from "vscode";
import type { Endpoint, ModelInfo } from "../../server/protocol/caller.ts";
import { joined } from "../../server/protocol/phrases.ts";
import { type Choice, pick } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { whileWorking } from "../progress.ts";
import { withoutIcons } from "../text.ts";
import { hasModel } from "./access.ts";

/** One of the default endpoint's models, or that of another provider once it is set up. */
export async function pickModel(folder: Folder): Promise<string | undefined> {
  const setUp = (): Thenable<string | undefined> =>
    vscode.commands.executeCommand("forkpoint.setUpModel", { folder: folder.id });
  if (!hasModel()) return setUp();
  // An endpoint without a list of models can still be told a name.
  const models = await listModels(folder, undefined).catch(() => []);
  return pickAmong(models, [{ label: "$(gear) Set up another provider…", alwaysShow: true, value: setUp }]);
}

export function listModels(folder: Folder, endpoint: Endpoint | undefined): Promise<ModelInfo[]> {
  return whileWorking("Asking for the list of models", (signal) =>
    folder.call("models", { endpoint }, signal),
  );
}

type Answer = () => Thenable<string | undefined>;

export async function pickAmong(
  models: ModelInfo[],
  more: Choice<Answer>[] = [],
): Promise<string | undefined> {
  const title = "Select a Model";
  const type: Answer = async () =>
    (await vscode.window.showInputBox({ title, prompt: "The model's name", ignoreFocusOut: true }))?.trim() ||
    undefined;
  const choices: Choice<Answer>[] = [
    ...models.map(({ id, name, contextTokens }) => ({
      label: withoutIcons(name ?? id),
      description: withoutIcons(
        joined(name && id, !!contextTokens && `${contextTokens.toLocaleString("en")} tokens`),
      ),
      value: async () => id,
    })),
    { label: "$(edit) Type a name…", alwaysShow: true, value: type },
    ...more,
  ];
  return (await pick(choices, { title, ignoreFocusOut: true }))?.();
}
