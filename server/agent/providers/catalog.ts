/** What a server says of its models: which it has, how much each can hold, and whether it sees images. */
import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { ModelInfo } from "../../protocol/caller.ts";
import { type Preset, presetAt, presets } from "../../protocol/providers.ts";
import { notAnApi } from "./failures.ts";
import { askJson, type Server } from "./http.ts";
import type { ModelFacts } from "./model.ts";

/** A turn can do without the answers, and must not wait long for them. */
const PATIENCE_SECONDS = 5;
const LIST_SECONDS = 15;

/** Servers leave out any field, or give it another shape. */
function maybe<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

const tokens = maybe(z.number().int().positive());
const words = maybe(z.array(z.string()));
const support = maybe(z.object({ supported: z.boolean() }).transform(({ supported }) => supported));

/** One entry of a list of models, in the words of any provider. */
const entrySchema = z
  .object({
    id: z.string(),
    owned_by: maybe(z.string()),
    context_length: tokens,
    context_window: tokens,
    max_input_tokens: tokens,
    max_model_len: tokens,
    max_tokens: tokens,
    input_modalities: words,
    architecture: maybe(z.object({ input_modalities: words })),
    top_provider: maybe(z.object({ context_length: tokens })),
    capabilities: maybe(
      z.object({
        image_input: support,
        thinking: maybe(z.object({ types: z.object({ adaptive: support, enabled: support }) })),
      }),
    ),
  })
  .transform((entry) => {
    const { adaptive, enabled } = entry.capabilities?.thinking?.types ?? {};
    const modalities = entry.input_modalities ?? entry.architecture?.input_modalities;
    const facts: ModelFacts = {
      contextTokens:
        entry.top_provider?.context_length ??
        entry.context_length ??
        entry.context_window ??
        entry.max_input_tokens ??
        entry.max_model_len,
      images: entry.capabilities?.image_input ?? modalities?.includes("image"),
      outputTokens: entry.max_tokens,
      thinking: adaptive ? "adaptive" : enabled ? "budget" : undefined,
    };
    return { id: entry.id, owner: entry.owned_by, facts };
  });

type Entry = z.output<typeof entrySchema>;
type Ask = (path: string, body?: object, more?: Partial<Server>) => Promise<object>;

/** Each path starts from the base URL, so that it also leads through a reverse proxy. */
const probes: Record<NonNullable<Preset["probe"]>, (ask: Ask, model: string) => Promise<ModelFacts>> = {
  async gemini(ask, model) {
    const about = await ask(`../models/${encodeURIComponent(bare(model))}`, undefined, {
      keyHeader: "x-goog-api-key",
    });
    return { contextTokens: z.object({ inputTokenLimit: tokens }).parse(about).inputTokenLimit };
  },

  /** The window is settled when the model is loaded, which a request without a prompt does. */
  async ollama(ask, model) {
    const {
      capabilities,
      remote_host,
      model_info = {},
    } = z
      .object({
        capabilities: words,
        remote_host: maybe(z.string()),
        model_info: maybe(z.record(z.string(), z.unknown())),
      })
      .parse(await ask("../api/show", { model }));
    const images = capabilities?.includes("vision");
    if (remote_host) {
      const [, trained] = Object.entries(model_info).find(([name]) => name.endsWith(".context_length")) ?? [];
      return { images, contextTokens: tokens.parse(trained) };
    }
    await ask("../api/generate", { model, stream: false }, { stallSeconds: undefined });
    const { models } = z
      .object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) })
      .parse(await ask("../api/ps"));
    const loaded = models.find(({ name }) =>
      [model, `${model}:latest`].some((each) => each.toLowerCase() === name.toLowerCase()),
    );
    return { images, contextTokens: loaded?.context_length };
  },

  /** A model has no window until a request has loaded it, and is unloaded when it is idle. */
  async lmStudio(ask, model) {
    const listSchema = z.object({
      data: z.array(z.object({ id: z.string(), type: maybe(z.string()), loaded_context_length: tokens })),
    });
    const look = async (): Promise<ModelFacts | undefined> => {
      const about = listSchema.parse(await ask("../api/v0/models")).data.find(({ id }) => id === model);
      return about && { contextTokens: about.loaded_context_length, images: about.type === "vlm" };
    };
    const facts = await look();
    if (!facts || facts.contextTokens) return facts ?? {};
    await ask(
      "chat/completions",
      { model, max_tokens: 1, messages: [{ role: "user", content: "Hi" }] },
      { stallSeconds: undefined },
    );
    return (await look()) ?? facts;
  },

  async llamaCpp(ask, model) {
    const { default_generation_settings: settings, modalities } = z
      .object({
        default_generation_settings: z.object({ n_ctx: tokens }),
        modalities: maybe(z.object({ vision: z.boolean() })),
      })
      .parse(await ask(`../props?model=${encodeURIComponent(model)}`));
    return { contextTokens: settings.n_ctx, images: modalities?.vision };
  },
};

export async function listModels(server: Server, signal: AbortSignal): Promise<ModelInfo[]> {
  const preset = presetAt(server.baseUrl);
  return (await listed({ ...server, stallSeconds: LIST_SECONDS }, signal)).map(({ id: full, facts }) => {
    const id = preset?.probe === "gemini" ? bare(full) : full;
    const { contextTokens, images } = merged(familyOf(preset, id), facts);
    return { id, contextTokens, images };
  });
}

/** By base URL and model. */
const remembered = new LRUCache<string, { preset: Preset | undefined; facts: ModelFacts }>({ max: 100 });
const fresh = new LRUCache<string, true>({ max: 100, ttl: 10 * 60_000 });

/** It fails only when cancelled. What the server does not tell now stays as it was last told. */
export async function describeModel(server: Server, model: string, signal: AbortSignal): Promise<ModelFacts> {
  const key = `${server.api} ${server.baseUrl} ${model}`;
  const impatient = { ...server, stallSeconds: PATIENCE_SECONDS };
  const ask: Ask = (path, body, more) => askJson({ ...impatient, ...more }, signal, path, body);
  const isStale = !fresh.has(key);
  let { preset = presetAt(server.baseUrl), facts = {} } = remembered.get(key) ?? {};
  if (isStale && !preset?.families) {
    const entries = await entriesFor(model, impatient, signal).catch(() => []);
    preset ??= presets.find(
      ({ owner }) => owner !== undefined && entries.some((entry) => entry.owner === owner),
    );
    facts = merged(
      facts,
      entries.find(({ id }) => id === model || id === model.replace(/:\w+$/, ""))?.facts ?? {},
    );
  }
  // A server of one's own can come back with another window at any time.
  if (preset?.probe && (isStale || preset.raiseWindow))
    facts = merged(facts, await probes[preset.probe](ask, model).catch(() => ({})));
  signal.throwIfAborted();
  remembered.set(key, { preset, facts });
  if (isStale) fresh.set(key, true, facts.contextTokens === undefined ? { ttl: 10_000 } : {});
  return withPreset(merged(familyOf(preset, model), facts), preset, server);
}

/** The caller's own figure counts, but it cannot give a server a larger window than it was started with. */
export function withPreset(
  facts: ModelFacts,
  preset: Preset | undefined,
  { contextTokens }: Server,
): ModelFacts {
  const { truncates, raiseWindow } = preset ?? {};
  const most = ((truncates ?? raiseWindow) && facts.contextTokens) || Infinity;
  return merged(facts, {
    truncates,
    raiseWindow,
    contextTokens: contextTokens && Math.min(contextTokens, most),
  });
}

/** Anthropic lists no aliases, but answers to them. */
async function entriesFor(model: string, server: Server, signal: AbortSignal): Promise<Entry[]> {
  if (server.api !== "anthropic") return listed(server, signal);
  return askJson(server, signal, `models/${encodeURIComponent(model)}`).then(
    (entry) => [{ ...entrySchema.parse(entry), id: model }],
    () => listed(server, signal),
  );
}

async function listed(server: Server, signal: AbortSignal): Promise<Entry[]> {
  const list = await askJson(server, signal, server.api === "anthropic" ? "models?limit=1000" : "models");
  // Ollama gives null where it has no models yet.
  const parsed = z.object({ data: z.array(entrySchema).nullable() }).safeParse(list);
  if (!parsed.success) throw notAnApi(server.baseUrl);
  return parsed.data.data ?? [];
}

function familyOf(preset: Preset | undefined, model: string): ModelFacts {
  return preset?.families?.find(([name]) => name.test(bare(model)))?.[1] ?? {};
}

function bare(model: string): string {
  return model.replace(/^models\//, "");
}

function merged(earlier: ModelFacts, later: ModelFacts): ModelFacts {
  return {
    ...earlier,
    ...Object.fromEntries(Object.entries(later).filter(([, value]) => value !== undefined)),
  };
}
