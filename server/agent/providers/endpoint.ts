/** From what a caller brings to a model that can be asked. */
import type { Endpoint } from "../../protocol/caller.ts";
import type { Provider } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import { presetAt } from "../../protocol/providers.ts";
import { anthropicMessages } from "./anthropic.ts";
import { chatCompletions } from "./chat-completions.ts";
import { checked } from "./checked.ts";
import { conceding } from "./concessions.ts";
import { type AskEditor, editorModel } from "./editor.ts";
import type { Server } from "./http.ts";
import type { Model } from "./model.ts";
import { responses } from "./responses.ts";

/** An endpoint in its plain spelling, and with its API settled. */
export type CheckedEndpoint = Endpoint & Pick<Provider, "api" | "stateless">;

/** One that cannot work is refused. */
export function checkedEndpoint(endpoint: Endpoint): CheckedEndpoint {
  if (endpoint.api === "editor") return { ...endpoint, api: "editor", baseUrl: "" };
  const url = URL.canParse(endpoint.baseUrl) ? new URL(endpoint.baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    const hint = "Give one such as http://127.0.0.1:11434/v1.";
    throw new Failure("provider_failed", "The base URL is not an http or https address.", hint);
  }
  if (url.username || url.password || url.search) {
    const hint =
      "The base URL is stored with each thread. Give the key on its own, in OPENAI_API_KEY or the editor.";
    throw new Failure("provider_failed", "The base URL holds a user name, a password or a query.", hint);
  }
  const key = endpoint.key?.trim();
  if (key && /[^\x20-\x7e]/.test(key)) {
    throw new Failure("provider_failed", "The key holds a character that no key has.", "Copy it again.");
  }
  const speaks = endpoint.api
    ? { api: endpoint.api }
    : (presetAt(url.href)?.speaks ?? { api: "chat" as const });
  return { ...endpoint, ...speaks, baseUrl: plainBaseUrl(url.href, speaks.api) ?? "", key };
}

/** The spelling that is pinned: without a trailing slash or the route that people paste along, and with the path that they leave out. */
export function plainBaseUrl(given: string, api: Provider["api"]): string | undefined {
  if (!URL.canParse(given)) return undefined;
  const { origin, pathname } = new URL(given);
  const path = pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages)$/, "");
  if (api === "anthropic") return `${origin}${path.replace(/\/v1$/, "")}/v1`;
  const preset = presetAt(given);
  // Any server can have the port that a local provider is known by.
  return (
    origin + (path || (preset?.key === "required" ? new URL(preset.baseUrl).pathname.replace(/\/$/, "") : ""))
  );
}

export function providerOf(
  { api, stateless, baseUrl, cacheBreakpoints }: CheckedEndpoint,
  model: string,
): Provider {
  const takesMarks = api === "chat" || api === "anthropic";
  const marks = takesMarks && (cacheBreakpoints ?? (api === "anthropic" || /claude/i.test(model)));
  return { api, baseUrl, ...(stateless && { stateless }), ...(marks && { cacheBreakpoints: true }) };
}

export function connect(server: Server, askEditor: AskEditor): Model {
  return checked(
    conceding({
      chat: (request) => chatCompletions(server, request),
      responses: (request) => responses(server, request),
      anthropic: (request) => anthropicMessages(server, request),
      editor: editorModel(askEditor),
    }),
  );
}
