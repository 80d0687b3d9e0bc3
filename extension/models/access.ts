/** Which endpoint and key this window gives to the host. */
import * as vscode from "vscode";
import { accessFrom } from "../../server/client/access.ts";
import type { Endpoint } from "../../server/protocol/caller.ts";
import type { Caller } from "../../server/protocol/connection.ts";
import { efforts } from "../../server/protocol/providers.ts";
import { changeSettings, onDidChangeSettings, setting } from "../settings.ts";

export type Provider = Pick<Endpoint, "api" | "baseUrl">;

/** In global state: the providers that were set up before, to which older threads are pinned. */
const KNOWN_PROVIDERS = "places";

/** Whether a first prompt has somewhere to go. */
export function hasModel(): boolean {
  return chosenProvider() !== undefined || environmentEndpoints().length > 0;
}

/** What this window brings to each run. Settings that choose an endpoint or a program are the machine's alone. */
export async function modelAccess(context: vscode.ExtensionContext): Promise<Caller["access"]> {
  const chosen = chosenProvider();
  const withKey = async (provider: Provider): Promise<Endpoint> => ({
    ...provider,
    key: await keyOf(context, provider),
  });
  const [first, ...rest] = [...(chosen ? [await withKey(chosen)] : []), ...environmentEndpoints()];
  const known = await Promise.all(knownProviders(context).map(withKey));
  const [fromEnvironment, effort] = [accessFrom(process.env), setting("effort")];
  return {
    ...fromEnvironment,
    effort: efforts.find((each) => each === effort) ?? fromEnvironment.effort,
    endpoints: first ? [tuned(first), ...rest, ...known] : known,
    // A workspace's own settings must not choose who sees the key.
    proxy: vscode.workspace.getConfiguration("http").inspect<string>("proxy")?.globalValue || undefined,
    mcpServers: setting("mcpServers"),
    agents: setting("agents"),
    lend: [...setting("lend"), ...(fromEnvironment.lend ?? [])],
    instructions: setting("instructions") || undefined,
  };
}

export function onDidChangeAccess(
  { secrets }: vscode.ExtensionContext,
  listener: () => void,
): vscode.Disposable {
  return vscode.Disposable.from(
    secrets.onDidChange(listener),
    onDidChangeSettings(
      [
        "forkpoint.agent",
        "forkpoint.agents",
        "forkpoint.api",
        "forkpoint.baseUrl",
        "forkpoint.model",
        "forkpoint.cacheBreakpoints",
        "forkpoint.contextTokens",
        "forkpoint.effort",
        "forkpoint.instructions",
        "forkpoint.mcpServers",
        "forkpoint.lend",
        "http.proxy",
      ],
      listener,
    ),
  );
}

/** A key is kept by its endpoint's address, so a changed address never gets another's key. */
export async function keyOf(
  { secrets }: vscode.ExtensionContext,
  { baseUrl }: Provider,
): Promise<string | undefined> {
  if (baseUrl === "") return undefined;
  const inEnvironment = environmentEndpoints().find((endpoint) => endpoint.baseUrl === baseUrl);
  return (await secrets.get(secretName(baseUrl))) ?? inEnvironment?.key;
}

/** Makes an endpoint the default. The one before stays known, for the threads that are pinned to it. */
export async function useEndpoint(context: vscode.ExtensionContext, endpoint: Endpoint): Promise<void> {
  const { api, baseUrl, key, model = "" } = endpoint;
  const providers = [{ api, baseUrl }, chosenProvider() ?? [], knownProviders(context)].flat();
  const unique = new Map(providers.map((provider) => [`${provider.api} ${provider.baseUrl}`, provider]));
  await context.globalState.update(KNOWN_PROVIDERS, [...unique.values()]);
  if (key) await context.secrets.store(secretName(baseUrl), key);
  await changeSettings({ api: api ?? "auto", baseUrl, model });
}

/** The addresses that have a stored key. */
export async function addressesWithKeys(context: vscode.ExtensionContext): Promise<string[]> {
  const addresses = [...new Set(knownProviders(context).map(({ baseUrl }) => baseUrl))];
  const keys = await Promise.all(addresses.map(async (address) => context.secrets.get(secretName(address))));
  return addresses.filter((_, index) => keys[index] !== undefined);
}

export async function forgetKey({ secrets }: vscode.ExtensionContext, baseUrl: string): Promise<void> {
  await secrets.delete(secretName(baseUrl));
}

export function normalAddress(baseUrl: string): string {
  return baseUrl.trim().replace(/\/+$/, "");
}

function chosenProvider(): Provider | undefined {
  const api = chosenApi();
  const baseUrl = api === "editor" ? "" : normalAddress(setting("baseUrl"));
  return api === "editor" || baseUrl ? { api, baseUrl } : undefined;
}

export function chosenApi(): Endpoint["api"] {
  const api = setting("api");
  return api === "auto" ? undefined : api;
}

/** The setting comes first, and only it has the provider store the conversation. */
function environmentEndpoints(): Endpoint[] {
  const given = process.env.FORKPOINT_API?.trim();
  const api = chosenApi() === "editor" ? undefined : chosenApi();
  const { endpoints = [] } = accessFrom({
    ...process.env,
    FORKPOINT_API: api ?? (given === "responses" ? undefined : given),
  });
  return endpoints.map(({ baseUrl = "", ...endpoint }) => ({ ...endpoint, baseUrl: normalAddress(baseUrl) }));
}

function tuned(endpoint: Endpoint): Endpoint {
  return {
    ...endpoint,
    model: setting("model").trim() || endpoint.model || process.env.FORKPOINT_MODEL || undefined,
    cacheBreakpoints: { auto: undefined, on: true, off: false }[setting("cacheBreakpoints")],
    contextTokens: setting("contextTokens") > 0 ? Math.ceil(setting("contextTokens")) : undefined,
  };
}

function knownProviders({ globalState }: vscode.ExtensionContext): Provider[] {
  return globalState.get<Provider[]>(KNOWN_PROVIDERS, []);
}

function secretName(baseUrl: string): string {
  return `key ${baseUrl}`;
}
