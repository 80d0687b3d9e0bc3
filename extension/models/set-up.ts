import * as vscode from "vscode";
import type { Endpoint, ModelInfo } from "../../server/protocol/caller.ts";
import { Failure, toErrorValue } from "../../server/protocol/errors.ts";
import { type Choice, pick } from "../ask.ts";
import type { Invocation } from "../commands/register.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { setting } from "../settings.ts";
import { tick } from "../walkthrough.ts";
import { keyOf, normalAddress, type Provider, useEndpoint } from "./access.ts";
import { listModels, pickAmong } from "./pick.ts";

const title = "Set Up a Model";

const ANOTHER_KEY = "Try Another Key";

type KeyNeed = "required" | "optional" | "none";

interface Preset extends Partial<Provider> {
  key: KeyNeed;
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
export async function setUpModel(invocation: Invocation): Promise<string | undefined> {
  const preset = await pick(presets, {
    title,
    placeHolder: "Where is the model served?",
    ignoreFocusOut: true,
  });
  const baseUrl = preset && (preset.baseUrl ?? (await askForAddress()));
  if (!preset || baseUrl === undefined) return undefined;
  // Only the setting chooses the Responses API, since it has the provider store the conversation.
  const keepsApi = setting("api") === "responses" && baseUrl === normalAddress(setting("baseUrl"));
  const provider: Provider = { api: preset.api ?? (keepsApi ? "responses" : "chat"), baseUrl };
  return setUpAt(invocation, provider, preset.key);
}

async function setUpAt(
  invocation: Invocation,
  provider: Provider,
  need: KeyNeed,
): Promise<string | undefined> {
  const { folder, services } = invocation;
  const endpoint = await askForKey(services.context, provider, need);
  if (!endpoint) return undefined;
  const ways = need === "none" ? [] : [ANOTHER_KEY];

  const listed = await listModels(folder, endpoint).catch((error: unknown) =>
    askHowToGoOn(error, [...ways, "Type a Model's Name"]),
  );
  if (listed === ANOTHER_KEY) return setUpAt(invocation, provider, need);
  const model = listed && (await askForModel(endpoint, typeof listed === "string" ? [] : listed));
  if (!model) return undefined;

  const checked = await whileWorking(`Checking ${model}`, (signal) =>
    folder.call("checkModel", { endpoint, model }, signal),
  ).catch((error: unknown) => askHowToGoOn(error, [...ways, "Use It Anyway"]));
  if (checked === ANOTHER_KEY) return setUpAt(invocation, provider, need);
  if (!checked) return undefined;

  await useEndpoint(services.context, { ...endpoint, model });
  await services.folders.reconfigure();
  tick("agent");
  offer("info", `${typeof checked === "string" ? "" : "The connection works. "}New threads use ${model}.`);
  return model;
}

async function askForKey(
  context: vscode.ExtensionContext,
  provider: Provider,
  need: KeyNeed,
): Promise<Endpoint | undefined> {
  const known = await keyOf(context, provider);
  if (need === "none") return { ...provider, key: known };

  const optional = known !== undefined || need === "optional";
  const typed = await vscode.window.showInputBox({
    title,
    prompt: `The API key is kept in the editor's secret storage, and sent only to ${provider.baseUrl}`,
    placeHolder: known
      ? "Leave empty to keep the present key"
      : optional
        ? "API key, if it needs one"
        : "API key",
    password: true,
    ignoreFocusOut: true,
    validateInput: (key) => (optional || key.trim() ? undefined : "This provider needs a key."),
  });
  return typed === undefined ? undefined : { ...provider, key: typed.trim() || known };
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

async function askForModel({ api }: Endpoint, models: ModelInfo[]): Promise<string | undefined> {
  if (api !== "editor" || models.length > 0) return pickAmong(models);
  const hint = "Sign in to Copilot or another extension that provides some, or choose another provider.";
  throw new Failure("provider_failed", "The editor has no models.", hint);
}

async function askHowToGoOn(error: unknown, ways: string[]): Promise<string | undefined> {
  const { code, message, hint } = toErrorValue(error);
  if (code === "cancelled") return undefined;
  return vscode.window.showWarningMessage(message, { modal: true, detail: hint }, ...ways);
}

function served(label: string, baseUrl: string, key: KeyNeed): Choice<Preset> {
  return { label, description: baseUrl, value: { baseUrl, key } };
}
