import * as vscode from "vscode";
import type { Endpoint } from "../../server/protocol/caller.ts";
import { Failure, toErrorValue } from "../../server/protocol/errors.ts";
import { type Choice, confirm, pick } from "../ask.ts";
import type { Invocation } from "../commands/register.ts";
import type { Folder } from "../folders/folder.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { setting } from "../settings.ts";
import { keyOf, normalAddress, type Place, useEndpoint } from "./access.ts";
import { listModels, pickAmong } from "./pick.ts";

const title = "Set Up a Model";

interface Preset extends Partial<Place> {
  key: "required" | "optional" | "none";
}

const presets: Choice<Preset>[] = [
  {
    label: "VS Code's models",
    description: "Copilot and others; no key",
    value: { api: "editor", baseUrl: "", key: "none" },
  },
  served("OpenAI", "https://api.openai.com/v1", "required"),
  served("OpenRouter", "https://openrouter.ai/api/v1", "required"),
  served("Ollama", "http://127.0.0.1:11434/v1", "none"),
  served("LM Studio", "http://127.0.0.1:1234/v1", "none"),
  served("llama.cpp", "http://127.0.0.1:8080/v1", "optional"),
  { label: "Another endpoint…", description: "any OpenAI-compatible base URL", value: { key: "optional" } },
];

/** Provider, key, model and a connection check. Nothing is saved before the end. Returns the model's name. */
export async function setUpModel({ folder, services }: Invocation): Promise<string | undefined> {
  const endpoint = await askForEndpoint(services.context);
  if (!endpoint) return undefined;
  const model = await askForModel(folder, endpoint);
  if (model === undefined) return undefined;

  const checked = await whileWorking(`Checking ${model}`, (signal) =>
    folder.call("checkModel", { endpoint, model }, signal),
  ).catch((error: unknown) => carryOnDespite(error, "Use It Anyway"));
  if (!checked) return undefined;

  await useEndpoint(services.context, { ...endpoint, model });
  await services.folders.reconfigure();
  offer("info", `${checked === true ? "" : "The connection works. "}New threads use ${model}.`);
  return model;
}

async function askForEndpoint(context: vscode.ExtensionContext): Promise<Endpoint | undefined> {
  const preset = await pick(presets, {
    title,
    placeHolder: "Where is the model served?",
    ignoreFocusOut: true,
  });
  const baseUrl = preset && (preset.baseUrl ?? (await askForAddress()));
  if (!preset || baseUrl === undefined) return undefined;
  // Only the setting chooses the Responses API, since it has the provider store the conversation.
  const keepsApi = setting("api") === "responses" && baseUrl === normalAddress(setting("baseUrl"));
  const place: Place = { api: preset.api ?? (keepsApi ? "responses" : "chat"), baseUrl };
  const known = await keyOf(context, place);
  if (preset.key === "none") return { ...place, key: known };

  const optional = known !== undefined || preset.key === "optional";
  const typed = await vscode.window.showInputBox({
    title,
    prompt: `The API key is kept in the editor's secret storage, and sent only to ${baseUrl}`,
    placeHolder: known
      ? "Leave empty to keep the present key"
      : optional
        ? "API key, if it needs one"
        : "API key",
    password: true,
    ignoreFocusOut: true,
    validateInput: (key) => (optional || key.trim() ? undefined : "This provider needs a key."),
  });
  return typed === undefined ? undefined : { ...place, key: typed.trim() || known };
}

async function askForAddress(): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title,
    prompt: "The base URL, which usually ends in /v1",
    value: setting("baseUrl"),
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^https?:\/\//i.test(text.trim()) && URL.canParse(text)
        ? undefined
        : "Give an http:// or https:// address.",
  });
  return typed === undefined ? undefined : normalAddress(typed);
}

async function askForModel(folder: Folder, endpoint: Endpoint): Promise<string | undefined> {
  const models = await listModels(folder, endpoint).catch(async (error: unknown) =>
    (await carryOnDespite(error, "Type a Model's Name")) ? [] : undefined,
  );
  if (endpoint.api === "editor" && models?.length === 0) {
    const hint = "Sign in to Copilot or another extension that provides some, or choose another provider.";
    throw new Failure("provider_failed", "The editor has no models.", hint);
  }
  return models && pickAmong(models);
}

async function carryOnDespite(error: unknown, action: string): Promise<boolean> {
  const { code, message, hint = "" } = toErrorValue(error);
  return code !== "cancelled" && confirm(message, hint, action);
}

function served(label: string, baseUrl: string, key: Preset["key"]): Choice<Preset> {
  return { label, description: baseUrl, value: { baseUrl, key } };
}
