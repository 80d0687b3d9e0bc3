/** The caller's models: listing them, checking one, and reaching one for a turn. */
import { smallWindowWarning } from "../../agent/context-window.ts";
import { fetchOf } from "../../agent/network.ts";
import { describeModel, listModels, withPreset } from "../../agent/providers/catalog.ts";
import { hasRefusedImages, providerInUse } from "../../agent/providers/concessions.ts";
import type { AskEditor } from "../../agent/providers/editor.ts";
import {
  type CheckedEndpoint,
  checkedEndpoint,
  connect,
  providerOf,
} from "../../agent/providers/endpoint.ts";
import type { Server } from "../../agent/providers/http.ts";
import { type Model, type ModelFacts, ProviderFailure, type SentEntry } from "../../agent/providers/model.ts";
import { parseArguments, withUniqueIds } from "../../agent/tool-call.ts";
import type { Endpoint, ModelInfo } from "../../protocol/caller.ts";
import type { Configuration } from "../../protocol/conversation.ts";
import { keysOf } from "../../protocol/keys.ts";
import { presetAt } from "../../protocol/providers.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import { TurnClient } from "../../turns/turn-client.ts";
import type { Context } from "../../workspace/context.ts";
import { newId } from "../../workspace/records.ts";
import { defaultEndpoint, type ModelChoice, noModel } from "./pinning.ts";

const CHECK_TOOL = {
  name: "confirm",
  description: "Confirm that the connection works.",
  parameters: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
};

export async function models(context: Context, params: Parsed<"models">): Promise<ModelInfo[]> {
  const { client, signal } = context;
  const endpoint = endpointOf(context, params.endpoint);
  if (endpoint.api !== "editor") return listModels(serverAt(context, endpoint), signal);
  if (!client.serves("editorModels")) throw noEditor();
  return client.request("editorModels", {}, signal);
}

/** It goes the whole way of a tool call, since a model that cannot is of no use to the agent. */
export async function checkModel(
  context: Context,
  params: Parsed<"checkModel">,
): Promise<Value<"checkModel">> {
  const { signal } = context;
  const endpoint = endpointOf(context, params.endpoint);
  const model = params.model ?? endpoint.model ?? noModel();
  const configuration: Configuration = {
    provider: providerOf(endpoint, model),
    model,
    system: "This is a connection check.",
    tools: [CHECK_TOOL],
    cacheKey: "check",
  };
  const { ask, describe } = reachModel(context, new TurnClient(context), { configuration, endpoint });
  const facts = await describe();
  const warnings = new Set<string>();
  const onWarning = (text: string): void => void warnings.add(text);
  const request = {
    configuration,
    facts,
    effort: context.client.access.effort,
    signal,
    onWarning,
  };
  const prompt: SentEntry = {
    role: "user",
    text: `Call ${CHECK_TOOL.name} with the word OK. Then answer with that word.`,
  };
  const started = performance.now();
  const { body } = await ask({ ...request, entries: [prompt] });
  const durationMs = Math.round(performance.now() - started);
  const calls = withUniqueIds(body.calls, []);
  const callsTools =
    calls.length > 0 && calls.every((call) => call.name === CHECK_TOOL.name && parseArguments(call));
  if (callsTools) {
    const results = calls.map(({ id }): SentEntry => ({ role: "tool", call: id, text: "Confirmed." }));
    await ask({ ...request, entries: [prompt, { role: "assistant", ...body, calls }, ...results] });
  } else
    warnings.add(
      `${model} did not call the tool that it was asked to, so it may not be able to read or change files.`,
    );
  const { contextTokens, images } = facts;
  const all = [...warnings, smallWindowWarning(facts) ?? []].flat();
  return {
    provider: providerInUse(configuration),
    model,
    durationMs,
    callsTools,
    contextTokens,
    images,
    warnings: all,
  };
}

export function reachModel(
  context: Context,
  client: TurnClient,
  { configuration, endpoint }: ModelChoice,
): { ask: Model; describe: () => Promise<ModelFacts> } {
  const { model } = configuration;
  const server = serverAt(context, endpoint);
  let listed: ModelInfo[] | undefined;
  const describeInEditor = async (): Promise<ModelFacts> => {
    if (context.client.serves("editorModels"))
      listed ??= await context.client.request("editorModels", {}, context.signal);
    const { contextTokens, images } = listed?.find(({ id }) => id === model) ?? {};
    return withPreset({ contextTokens, images }, presetAt(""), server);
  };
  return {
    ask: connect(server, askEditor(context, client)),
    async describe() {
      const facts = await (endpoint.api === "editor"
        ? describeInEditor()
        : describeModel(server, model, context.signal));
      return hasRefusedImages(configuration) ? { ...facts, images: false } : facts;
    },
  };
}

export function editorText({ workspace }: Context, { request, delta }: Parsed<"editorText">): null {
  workspace.clients.textStreams.get(request)?.(delta);
  return null;
}

function askEditor({ workspace }: Context, client: TurnClient): AskEditor {
  return async (request, onText, signal) => {
    const window = await client.serving("editorAnswer");
    if (!window) throw noEditor();
    const [streams, id] = [workspace.clients.textStreams, newId()];
    streams.set(id, onText);
    try {
      return await window.request("editorAnswer", { id, ...request }, signal);
    } catch (error) {
      if (!window.closed.aborted) throw error;
      throw new ProviderFailure(
        "transient",
        "The editor's window closed while its model answered.",
        "Retry.",
      );
    } finally {
      streams.delete(id);
    }
  };
}

function endpointOf({ workspace, client }: Context, given: Endpoint | undefined): CheckedEndpoint {
  const endpoint = given ? checkedEndpoint(given) : defaultEndpoint(client.access);
  workspace.secrets.addKeys(keysOf({ endpoints: [endpoint] }));
  return endpoint;
}

function serverAt({ workspace, client }: Context, endpoint: Endpoint): Server {
  return { ...endpoint, fetch: fetchOf(client.access), hide: workspace.secrets.hide };
}

function noEditor(): ProviderFailure {
  return new ProviderFailure(
    "fatal",
    "The editor's models need an open window.",
    "Go on from the editor's chat.",
  );
}
