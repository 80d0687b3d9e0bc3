/**
 * Servers differ in what they accept, and gateways hide whose server it is. So a request goes out in its best form,
 * and where the refusal says what is wrong with it, it goes again without that.
 */
import type { Configuration, Provider } from "../../protocol/conversation.ts";
import { withPlainIds } from "../transcript.ts";
import { cannotSee } from "./failures.ts";
import {
  type Model,
  type ModelAnswer,
  type ModelRequest,
  originOf,
  ProviderFailure,
  type SentEntry,
} from "./model.ts";

/** One API's way to make a request. */
export type Api = (request: ApiRequest) => Promise<ModelAnswer>;

export interface ApiRequest extends ModelRequest {
  /** Keys of {@link CONCESSIONS}, and the names of fields to leave out. */
  conceded: ReadonlySet<string>;
  /** The longest answer that the server said it would give. */
  outputLimit?: number;
}

interface Concession {
  /** The words in which servers ask for it. */
  words: RegExp;
  applies(request: ApiRequest): boolean;
  /** It mends one conversation, and says nothing of the model's others. */
  isForOneRequest?: true;
}

const isChat = ({ configuration }: ApiRequest): boolean => configuration.provider.api === "chat";
const isStateless = ({ configuration }: ApiRequest): boolean => configuration.provider.stateless === true;
const hasImages = ({ entries }: ApiRequest): boolean =>
  entries.some((entry) => "images" in entry && entry.images);
const hasSealedReasoning = ({ entries }: ApiRequest): boolean =>
  entries.some((entry) => {
    const { blocks, items, fields, callFields } = (entry.role === "assistant" && entry.native) || {};
    return (
      Boolean((blocks ?? items)?.length) || /signature|encrypted/.test(JSON.stringify([fields, callFields]))
    );
  });

/** The first that fits is made. */
const CONCESSIONS = {
  responses: { words: /v1\/responses|\/responses\b|Responses API|not a chat model/i, applies: isChat },
  chat: { words: /not supported (with|for|by|in|on) (the )?Responses/i, applies: isStateless },
  /** Two user messages in a row, or one straight after a tool result. */
  alternating: { words: /alternate|role .user. after role .tool.|successive user/i, applies: isChat },
  /** A fork inherits the call ids of another provider. */
  plainIds: {
    words: /tool.call.ids? (was|should|must)|tool_(calls\[\d+\]|use)\.id\b|\.call_id\b.*too long/i,
    applies: () => true,
  },
  /** Some want reasoning, or its signature, also with the answers of another model. */
  reasoningEverywhere: {
    words: /reasoning_content.*(passed back|is missing)|missing .?reasoning_content/i,
    applies: isChat,
  },
  signaturesEverywhere: { words: /missing a .?thought_signature/i, applies: isChat },
  noInclude: { words: /encrypted content is not supported|'include'/i, applies: isStateless },
  /** It was sealed for another account, or for the conversation as it was before a purge. */
  noEarlierReasoning: {
    words: /signature|encrypted.content|type 'reasoning'|'reasoning' item|Item with id|cannot be modified/i,
    applies: hasSealedReasoning,
    isForOneRequest: true,
  },
  noEffort: {
    words: /effort|reasoning value|reasoning is mandatory|thinking/i,
    applies: ({ effort }) => effort !== undefined,
  },
  noSummary: { words: /reasoning[. ]summar|'reasoning(\.effort)?'/i, applies: isStateless },
  blind: {
    words:
      /(not|that) support (\w+ )?(image|multimodal|vision)|image(_url| input)?s? (is|are) (not|only) supported|unknown variant .image_url/i,
    applies: (request) => hasImages(request) && request.facts.images !== true,
  },
  /** The provider cannot read one of them. */
  noImages: { words: /image/i, applies: hasImages, isForOneRequest: true },
} satisfies Record<string, Concession>;

/** Fields that a request can do without, if a refusal names them. */
const OPTIONAL_FIELDS = ["stream_options", "prompt_cache_key", "cache_control"];
/** An account that cannot pay for the longest answer, or a model that cannot give it. */
const OUTPUT_LIMIT = /(?:can only afford|max_tokens: \d+ >) (\d+)/;
const SHORTEST_USEFUL_ANSWER = 256;

/** What each origin has asked for since the host started, so that it has to ask only once. */
const learned = new Map<string, Set<string>>();

export function conceding(apis: Record<Provider["api"], Api>): Model {
  return async (wanted) => {
    const { configuration, effort } = wanted;
    const lasting = lastingFor(configuration);
    const conceded = new Set([...lasting, ...(lasting.has(`noEffort ${effort}`) ? ["noEffort"] : [])]);
    const tried = new Set(conceded);
    let outputLimit: number | undefined;
    let last: { name: string; refusal: ProviderFailure } | undefined;
    for (;;) {
      const request = withConcessions({ ...wanted, conceded, outputLimit });
      try {
        return settle(wanted, request, await apis[request.configuration.provider.api](request));
      } catch (error) {
        if (!(error instanceof ProviderFailure)) throw error;
        const allowed = Number(OUTPUT_LIMIT.exec(error.message)?.[1]);
        if (allowed >= SHORTEST_USEFUL_ANSWER && allowed < (outputLimit ?? Infinity)) {
          outputLimit = allowed;
          continue;
        }
        // A concession is taken back if it changed nothing, or led to an API that the server lacks.
        const failed =
          last && (error.message === last.refusal.message || (last.name === "responses" && error.isNoRoute))
            ? last
            : undefined;
        if (failed) conceded.delete(failed.name);
        const refusal = failed?.refusal ?? error;
        const name = askedFor(refusal, withConcessions({ ...wanted, conceded })).find(
          (each) => !tried.has(each),
        );
        if (name === undefined) throw refusal;
        last = { name, refusal };
        for (const names of [conceded, tried]) names.add(name);
        const prompt = request.entries.at(-1);
        if (name === "blind" && prompt?.role === "user" && prompt.images) {
          lasting.add(name);
          throw cannotSee(configuration.model);
        }
      }
    }
  };
}

/** Learns from a request that went through. What it left out stays out, so that later ones begin with its bytes. */
function settle(
  wanted: ModelRequest,
  { conceded, configuration }: ApiRequest,
  { body, usage }: ModelAnswer,
): ModelAnswer {
  const lasting = lastingFor(wanted.configuration);
  for (const name of conceded)
    if (!concessionNamed(name)?.isForOneRequest)
      lasting.add(name === "noEffort" ? `noEffort ${wanted.effort}` : name);
  if (conceded.has("noEffort"))
    wanted.onWarning?.(
      `${configuration.model} does not take the reasoning effort "${wanted.effort}", so it uses its default.`,
    );
  if (conceded.has("noImages"))
    wanted.onWarning?.(
      "The provider refused an image, so the model goes on without those that were sent so far.",
    );
  const without = [
    ...(conceded.has("noEarlierReasoning") ? (["reasoning"] as const) : []),
    ...(conceded.has("noImages") ? (["images"] as const) : []),
  ];
  if (without.length === 0) return { body, usage };
  return { body: { ...body, native: { ...body.native, origin: originOf(configuration), without } }, usage };
}

/** The API that is really spoken, which a refusal may have changed. */
export function providerInUse(configuration: Configuration): Provider {
  return providerUnder(lastingFor(configuration), configuration.provider);
}

export function hasRefusedImages(configuration: Configuration): boolean {
  return lastingFor(configuration).has("blind");
}

function lastingFor(configuration: Configuration): Set<string> {
  const origin = originOf(configuration);
  const lasting = learned.get(origin) ?? new Set();
  learned.set(origin, lasting);
  return lasting;
}

function concessionNamed(name: string): Concession | undefined {
  return (CONCESSIONS as Record<string, Concession>)[name];
}

function askedFor({ message, trouble }: ProviderFailure, request: ApiRequest): string[] {
  // llama.cpp reports a template's complaint, and an image that it cannot take, as its own fault.
  const candidates =
    trouble === "rejected"
      ? Object.keys(CONCESSIONS)
      : trouble === "transient"
        ? ["alternating", "plainIds", "blind", "noImages"]
        : [];
  // The address and the model's name can hold any word.
  const { provider, model } = request.configuration;
  const said = message
    .replace(provider.baseUrl, "")
    .replace(new RegExp(`(?<![\\w.-])${model.replace(/\W/g, "\\$&")}(?![\\w-])`, "g"), "");
  const named = candidates.filter(
    (name) => concessionNamed(name)?.words.test(said) && concessionNamed(name)?.applies(request),
  );
  if (trouble !== "rejected") return named;
  const fields = request.entries.flatMap((entry) =>
    entry.role === "assistant"
      ? [entry.native?.fields ?? {}, ...(entry.native?.callFields ?? [])].flatMap(Object.keys)
      : [],
  );
  return [
    ...named,
    ...[...OPTIONAL_FIELDS, ...fields].filter((name) => said.includes(name)),
    // Whatever the words, either of these would otherwise end the thread.
    ...(hasSealedReasoning(request) ? ["noEarlierReasoning"] : []),
    ...(hasImages(request) ? ["noImages"] : []),
  ];
}

/** Makes the concessions that are the same in every API. */
function withConcessions(request: ApiRequest): ApiRequest {
  const { conceded, facts } = request;
  const configuration = {
    ...request.configuration,
    provider: providerUnder(conceded, request.configuration.provider),
  };
  const origin = originOf(configuration);
  const firstWith = (part: "reasoning" | "images", isLeftOut: boolean): number =>
    isLeftOut
      ? request.entries.length
      : request.entries.findLastIndex(
          (entry) =>
            entry.role === "assistant" &&
            entry.native?.origin === origin &&
            entry.native.without?.includes(part),
        );
  const firstWithReasoning = firstWith("reasoning", conceded.has("noEarlierReasoning"));
  const firstWithImages = firstWith(
    "images",
    facts.images === false || conceded.has("blind") || conceded.has("noImages"),
  );
  const entries = request.entries.map((entry, at): SentEntry => {
    if (entry.role === "assistant")
      return entry.native?.origin === origin && at >= firstWithReasoning
        ? entry
        : { ...entry, native: undefined };
    if (at >= firstWithImages || !entry.images) return entry;
    return {
      ...entry,
      images: undefined,
      text: `${entry.text}\n\n[An image is left out here: you cannot be shown it.]`,
    };
  });
  return {
    ...request,
    configuration,
    effort: conceded.has("noEffort") ? undefined : request.effort,
    entries: conceded.has("plainIds") ? entries.map((entry) => withPlainIds(entry)) : entries,
  };
}

function providerUnder(conceded: ReadonlySet<string>, provider: Provider): Provider {
  const { baseUrl } = provider;
  if (provider.api === "chat" && conceded.has("responses"))
    return { api: "responses", stateless: true, baseUrl };
  return provider.stateless && conceded.has("chat") ? { api: "chat", baseUrl } : provider;
}
