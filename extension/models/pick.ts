import * as vscode from "vscode";
import type { Endpoint, ModelInfo } from "../../server/protocol/caller.ts";
import { joined } from "../../server/protocol/phrases.ts";
import { efforts } from "../../server/protocol/providers.ts";
import { type Choice, pick } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { whileWorking } from "../progress.ts";
import { changeSettings, setting } from "../settings.ts";
import { withoutIcons } from "../text.ts";
import { hasModel } from "./access.ts";

const title = "Select a Model";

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
  const choices: Choice<Answer>[] = [
    ...models.map(({ id, name, contextTokens }) => ({
      label: withoutIcons(name ?? id),
      description: withoutIcons(
        joined(name && id, !!contextTokens && `${contextTokens.toLocaleString("en")} tokens`),
      ),
      value: async () => id,
    })),
    { label: "$(edit) Type a name…", alwaysShow: true, value: () => typeModel("The model's name") },
    ...more,
  ];
  return (await pick(choices, { title, ignoreFocusOut: true }))?.();
}

export async function typeModel(prompt: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true }))?.trim() || undefined;
}

/** It holds for the next request of every thread. */
export async function chooseEffort(): Promise<void> {
  const choices = (["default", ...efforts] as const).map((value) => ({
    label: value,
    description: value === setting("effort") ? "current" : undefined,
    value,
  }));
  const effort = await pick(choices, {
    title: "Reasoning Effort",
    placeHolder: "More is slower, and costs more",
  });
  if (effort) await changeSettings({ effort });
}
