import { createHash } from "node:crypto";
import {
  type AnswerBody,
  type Image,
  isForPerson,
  type Message,
  type PromptBody,
  type ToolCall,
} from "../protocol/conversation.ts";
import { wholeCharacters } from "./shorten.ts";
import { parseArguments } from "./tool-call.ts";

/** One message as a model is sent it, before any provider's format. */
export type TranscriptEntry<Picture = Image> =
  | { role: "user"; text: string; images?: Picture[] }
  | ({ role: "assistant" } & Pick<AnswerBody, "text" | "calls" | "native">)
  | ResultEntry<Picture>;

interface ResultEntry<Picture = Image> {
  role: "tool";
  call: string;
  text: string;
  images?: Picture[];
}

const GO_ON = "Go on.";
const NO_PROMPT = "(The prompt was not recorded.)";
const NO_RESULT =
  "This call has no result: the turn was interrupted, or this thread was forked before it finished. " +
  "It may have run in part or not at all. Check the state of things before you repeat it.";

/**
 * The one place where stored messages become a request. It depends on nothing but the messages, so a fork
 * begins with the same bytes as its parent, and each call gets exactly one result whatever the log holds.
 */
export function toTranscript(messages: readonly Message[]): TranscriptEntry[] {
  const entries: TranscriptEntry[] = [];
  let results: ResultEntry[] = [];
  let prompt: TranscriptEntry | undefined;
  let answeredIn: string | undefined;
  for (const message of inContext(messages)) {
    const last = entries.at(-1);
    switch (message.kind) {
      case "answer": {
        const { text, calls, native } = message.body;
        if (text.trim() === "" && calls.length === 0) break;
        if (!last) entries.push({ role: "user", text: NO_PROMPT });
        if (last?.role === "assistant") entries.push({ role: "user", text: GO_ON });
        results = calls.map(({ id }) => ({ role: "tool", call: id, text: NO_RESULT }));
        answeredIn = message.turn;
        entries.push({ role: "assistant", text, calls: calls.map(wellFormed), native }, ...results);
        break;
      }
      case "tool": {
        const result = results.find(({ call }) => call === message.body.call.id);
        if (result)
          Object.assign(result, { text: message.body.output || "(no output)" }, imagesOf(message.body));
        break;
      }
      case "notice":
        if (isForPerson(message.body.topic)) break;
        // Some chat templates refuse a user message straight after a tool result.
        if (last?.role === "tool" && message.turn === answeredIn) last.text += `\n\n${message.body.text}`;
        // What the person asks stays last, where a model looks for it.
        else if (last && last === prompt) entries.splice(-1, 0, { role: "user", text: message.body.text });
        else entries.push({ role: "user", text: message.body.text });
        break;
      case "prompt":
        if (!message.body.retry)
          entries.push(
            (prompt = { role: "user", text: promptText(message.body), ...imagesOf(message.body) }),
          );
        else if (last?.role === "assistant") entries.push({ role: "user", text: GO_ON });
        break;
      case "summary":
        entries.push({ role: "user", text: message.body.text });
        break;
      case "configuration":
        break;
    }
  }
  return entries.map((entry) => ({ ...entry, text: wholeCharacters(entry.text) }));
}

/** The messages that the model still sees: all of them, or the latest summary and what it left whole. */
export function inContext(messages: readonly Message[]): readonly Message[] {
  const at = messages.findLastIndex(({ kind }) => kind === "summary");
  const summary = messages[at];
  if (summary?.kind !== "summary") return messages;
  const from = messages.findIndex(({ id }) => id === summary.body.keepFrom);
  const kept = from < 0 ? [] : messages.slice(from, at).filter(({ kind }) => kind !== "summary");
  return [summary, ...kept.map(unbound), ...messages.slice(at + 1)];
}

function promptText({ text, attachments = [] }: PromptBody): string {
  return [text || NO_PROMPT, ...attachments.map((each) => each.text)].join("\n\n");
}

function imagesOf({ images }: { images?: Image[] }): { images?: Image[] } {
  return images?.length ? { images } : {};
}

/**
 * Continuing from a response that came before the summary would bring back all that it replaced, and reasoning
 * can be sealed to the messages that came before it.
 */
function unbound(message: Message): Message {
  if (message.kind !== "answer" || !message.body.native) return message;
  const native = { ...message.body.native, responseId: undefined, blocks: undefined };
  return { ...message, body: { ...message.body, native } };
}

/** For an API whose tool results are text alone: their images follow the last of a batch, in a user message. */
export function withImagesAfterResults<Picture>(
  entries: TranscriptEntry<Picture>[],
): TranscriptEntry<Picture>[] {
  const waiting: Picture[] = [];
  return entries.flatMap((entry, at): TranscriptEntry<Picture>[] => {
    if (entry.role !== "tool") return [entry];
    const { images = [], ...result } = entry;
    waiting.push(...images);
    if (waiting.length === 0 || entries[at + 1]?.role === "tool") return [result];
    return [result, { role: "user", text: "The images of those results:", images: waiting.splice(0) }];
  });
}

/** Nine letters and digits is the one form of call id that every provider accepts. A hash gives each request the same. */
export function withPlainIds<Picture>(
  entry: TranscriptEntry<Picture>,
  accepted = /^[a-z\d]{9}$/i,
): TranscriptEntry<Picture> {
  const plain = (id: string): string =>
    accepted.test(id) ? id : createHash("sha256").update(id).digest("hex").slice(0, 9);
  if (entry.role === "user") return entry;
  if (entry.role === "tool") return { ...entry, call: plain(entry.call) };
  return { ...entry, calls: entry.calls.map((call) => ({ ...call, id: plain(call.id) })) };
}

/** Providers refuse a history with a call that they cannot parse, even one that they produced. */
function wellFormed(call: ToolCall): ToolCall {
  return {
    id: call.id,
    name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    arguments: call.arguments.trim() !== "" && parseArguments(call) ? call.arguments : "{}",
  };
}
