import { fetchOf } from "../../agent/network.ts";
import type { AskEditor } from "../../agent/providers/editor.ts";
import { checkedEndpoint, connect } from "../../agent/providers/endpoint.ts";
import { listModels, type Server } from "../../agent/providers/http.ts";
import { ProviderFailure } from "../../agent/providers/model.ts";
import { builtInSchemas } from "../../agent/tools/toolbox.ts";
import type { Endpoint, ModelInfo } from "../../protocol/caller.ts";
import { keysOf } from "../../protocol/keys.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import { TurnClient } from "../../turns/turn-client.ts";
import type { Context } from "../../workspace/context.ts";
import { newId } from "../../workspace/records.ts";
import { defaultEndpoint, noModel, providerOf } from "./pinning.ts";

export function models(context: Context, params: Parsed<"models">): Promise<ModelInfo[]> {
  const { client, signal } = context;
  return atEndpoint(context, params.endpoint, (endpoint) => {
    if (endpoint.api !== "editor") return listModels(endpoint);
    if (!client.serves("editorModels")) throw noEditor();
    return client.request("editorModels", {}, signal);
  });
}

/** It sends a tool along, since a model that cannot take one is of no use to the agent. */
export function checkModel(context: Context, params: Parsed<"checkModel">): Promise<Value<"checkModel">> {
  return atEndpoint(context, params.endpoint, async (endpoint) => {
    const model = params.model ?? endpoint.model ?? noModel();
    const provider = providerOf(endpoint, model);
    const ask = connect(endpoint, askEditor(context, new TurnClient(context)));
    const started = performance.now();
    await ask({
      configuration: {
        provider,
        model,
        system: "This is a connection check.",
        tools: builtInSchemas().slice(0, 1),
        cacheKey: "check",
      },
      entries: [{ role: "user", text: "Answer with the word OK, and call no tool." }],
      signal: context.signal,
    });
    return { provider, model, durationMs: Math.round(performance.now() - started) };
  });
}

export function editorText({ workspace }: Context, { request, delta }: Parsed<"editorText">): null {
  workspace.clients.textStreams.get(request)?.(delta);
  return null;
}

export function askEditor({ workspace }: Context, client: TurnClient): AskEditor {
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

async function atEndpoint<Answer>(
  { workspace: { secrets }, client: { access } }: Context,
  given: Endpoint | undefined,
  work: (endpoint: Server) => Promise<Answer>,
): Promise<Answer> {
  const endpoint = given ? checkedEndpoint(given) : defaultEndpoint(access);
  secrets.addKeys(keysOf({ endpoints: [endpoint] }));
  return work({ ...endpoint, fetch: fetchOf(access), hide: secrets.hide });
}

function noEditor(): ProviderFailure {
  return new ProviderFailure(
    "fatal",
    "The editor's models need an open window.",
    "Go on from the editor's chat.",
  );
}
