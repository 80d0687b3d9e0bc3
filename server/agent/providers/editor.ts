import type { ClientRequests, EditorMessage, EditorRequest } from "../../protocol/caller.ts";
import { messageOf } from "../../protocol/errors.ts";
import { noUsage } from "../../protocol/turn-view.ts";
import { withImagesAfterResults } from "../transcript.ts";
import { type Model, ProviderFailure, type SentEntry, type Trouble } from "./model.ts";

/** Has the window that began the run ask one of its models. */
export type AskEditor = (
  request: Omit<EditorRequest, "id">,
  onText: (delta: string) => void,
  signal: AbortSignal,
) => Promise<ClientRequests["editorAnswer"]["result"]>;

/** Its errors come as text alone. */
const TROUBLES: [RegExp, Trouble][] = [
  [/image/i, "rejected"],
  [/token limit|too (long|large)|context (length|window)/i, "overflow"],
  [/rate.?limit/i, "busy"],
];

/** The editor's own models, which have no system role and report no usage. */
export function editorModel(ask: AskEditor): Model {
  return async (request) => {
    const { model, system, tools } = request.configuration;
    const messages: EditorMessage[] = [
      { role: "user", text: system },
      ...withImagesAfterResults(request.entries).map(toMessage),
    ];
    try {
      const onText = (delta: string): void => request.onProgress?.({ type: "text", delta });
      const { text, calls } = await ask({ model, messages, tools }, onText, request.signal);
      return { body: { text, calls }, usage: noUsage };
    } catch (error) {
      request.signal.throwIfAborted();
      if (error instanceof ProviderFailure) throw error;
      const said = messageOf(error);
      throw new ProviderFailure(
        TROUBLES.find(([words]) => words.test(said))?.[1] ?? "fatal",
        `The editor's model ${model} failed: ${said}`,
        "Check in the editor that the model is available and that Forkpoint may use it, then retry.",
      );
    }
  };
}

function toMessage(entry: SentEntry): EditorMessage {
  return entry.role === "assistant" ? { role: "assistant", text: entry.text, calls: entry.calls } : entry;
}
