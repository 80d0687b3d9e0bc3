import type { Endpoint } from "../../protocol/caller.ts";
import { Failure } from "../../protocol/errors.ts";
import { chatCompletions } from "./chat-completions.ts";
import { checked } from "./checked.ts";
import { type AskEditor, editorModel } from "./editor.ts";
import type { Server } from "./http.ts";
import type { Model } from "./model.ts";
import { responses } from "./responses.ts";

/** The endpoint in its plain spelling. One that cannot work is refused. */
export function checkedEndpoint(endpoint: Endpoint): Endpoint {
  if (endpoint.api === "editor") return { ...endpoint, baseUrl: "" };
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
  return { ...endpoint, baseUrl: plainBaseUrl(url.href) ?? "", key };
}

/** The spelling that is pinned: without a trailing slash, or the route that people paste along. */
export function plainBaseUrl(given: string): string | undefined {
  if (!URL.canParse(given)) return undefined;
  const { origin, pathname } = new URL(given);
  return origin + pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses)$/, "");
}

export function connect(endpoint: Server, askEditor: AskEditor): Model {
  switch (endpoint.api) {
    case "chat":
      return checked(chatCompletions(endpoint));
    case "responses":
      return checked(responses(endpoint));
    case "editor":
      return checked(editorModel(askEditor));
  }
}
