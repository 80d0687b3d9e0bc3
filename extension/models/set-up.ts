import * as vscode from "vscode";
import type { Endpoint, ModelInfo } from "../../server/protocol/caller.ts";
import { Failure, toErrorValue } from "../../server/protocol/errors.ts";
import { checkSummary } from "../../server/protocol/phrases.ts";
import { plain } from "../text.ts";
import { type Preset, presets } from "../../server/protocol/providers.ts";
import { type Choice, pick } from "../ask.ts";
import type { Invocation } from "../commands/register.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { setting } from "../settings.ts";
import { tick } from "../walkthrough.ts";
import { chosenApi, keyOf, normalAddress, type Provider, useEndpoint } from "./access.ts";
import { listModels, pickAmong, typeModel } from "./pick.ts";

const title = "Set Up a Model";

const ANOTHER_KEY = "Try Another Key";

type KeyNeed = Preset["key"];
type Place = Pick<Preset, "baseUrl" | "key" | "modelName"> & Partial<Pick<Preset, "speaks">>;

const places: Choice<Place>[] = [
  ...presets.map((preset) => ({
    label: preset.title,
    description: preset.baseUrl || "Copilot and others; no key",
    value: preset,
  })),
  {
    label: "Another endpoint…",
    description: "any OpenAI-compatible base URL",
    value: { baseUrl: "NAME", key: "optional" },
  },
];

/** Provider, key, model and a connection check. Nothing is saved before the end. Returns the model's name. */
export async function setUpModel(invocation: Invocation): Promise<string | undefined> {
  const place = await pick(places, {
    title,
    placeHolder: "Where is the model served?",
    ignoreFocusOut: true,
  });
  const baseUrl = place?.baseUrl.includes("NAME") ? await askForAddress(place) : place?.baseUrl;
  if (!place || baseUrl === undefined) return undefined;
  // An API that was chosen in the settings stays with its address, unless it is the one that all endpoints once had.
  const chosen =
    baseUrl === normalAddress(setting("baseUrl")) && /responses|anthropic/.test(setting("api"))
      ? chosenApi()
      : undefined;
  return setUpAt(invocation, { api: place.speaks?.api === "editor" ? "editor" : chosen, baseUrl }, place);
}

async function setUpAt(
  invocation: Invocation,
  provider: Provider,
  place: Place,
): Promise<string | undefined> {
  const { folder, services } = invocation;
  const endpoint = await askForKey(services.context, provider, place.key);
  if (!endpoint) return undefined;
  const ways = place.key === "none" ? [] : [ANOTHER_KEY];

  const listed = place.modelName
    ? []
    : await listModels(folder, endpoint).catch((error: unknown) =>
        askHowToGoOn(error, [...ways, "Type a Model's Name"]),
      );
  if (listed === ANOTHER_KEY) return setUpAt(invocation, provider, place);
  const model =
    listed &&
    (await (place.modelName
      ? typeModel(place.modelName)
      : askForModel(endpoint, typeof listed === "string" ? [] : listed)));
  if (!model) return undefined;

  const checked = await whileWorking(`Checking ${model}`, (signal) =>
    folder.call("checkModel", { endpoint, model }, signal),
  ).catch((error: unknown) => askHowToGoOn(error, [...ways, "Use It Anyway"]));
  if (checked === ANOTHER_KEY) return setUpAt(invocation, provider, place);
  if (!checked) return undefined;
  const [warning, ...more] = typeof checked === "string" ? [] : checked.warnings;
  const options = { modal: true, detail: more.join("\n\n") };
  if (warning && !(await vscode.window.showWarningMessage(warning, options, "Use It Anyway")))
    return undefined;

  await useEndpoint(services.context, { ...endpoint, model });
  await services.folders.reconfigure();
  tick("agent");
  offer("info", `${typeof checked === "string" ? "" : `${checkSummary(checked)} `}New threads use ${model}.`);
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
    prompt: `The API key is kept in the editor's secret storage, and sent only to ${plain(provider.baseUrl)}`,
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

async function askForAddress({ baseUrl, speaks }: Place): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title,
    prompt: speaks
      ? `Your resource's endpoint, such as ${baseUrl}`
      : "The base URL, which usually ends in /v1",
    value: speaks ? "" : setting("baseUrl"),
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^https?:\/\//i.test(text.trim()) && URL.canParse(text)
        ? undefined
        : "Give an http:// or https:// address.",
  });
  if (typed === undefined) return undefined;
  // A portal shows the address of one route, with a query.
  return speaks ? new URL(typed.trim()).origin + new URL(baseUrl).pathname : normalAddress(typed);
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
