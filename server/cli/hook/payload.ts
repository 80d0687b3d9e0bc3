import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tailOf } from "../../base/tail.ts";
import type { AgentEvent } from "../../client/agent-events.ts";
import { Failure, messageOf } from "../../protocol/errors.ts";
import { isRecord, parseObject } from "../../protocol/json.ts";
import { limits } from "../../protocol/limits.ts";

/** JSON from another program. Any field may be missing or of another type. */
export type Payload = Record<string, unknown>;

export function parsePayload(json: string): Payload {
  let problem = "it is not an object";
  try {
    const payload = objectOf(JSON.parse(json.replace(/^\ufeff/, "")));
    if (payload) return payload;
  } catch (error) {
    // The parser's message quotes its input, which can hold a file's contents.
    problem = json.trim() ? (/at position \d+/.exec(messageOf(error))?.[0] ?? "syntax error") : "it is empty";
  }
  throw new Failure(
    "invalid_argument",
    `The event is not a JSON object (${problem}).`,
    "A hook takes one event of its agent on standard input.",
  );
}

export function objectOf(value: unknown): Payload | undefined {
  return isRecord(value) ? value : undefined;
}

/** An object, or the JSON text of one. */
export function decodedObject(value: unknown): Payload | undefined {
  return typeof value === "string" ? parseObject(value) : objectOf(value);
}

/** The first of these fields that holds some text. */
export function textOf(payload: Payload | undefined, ...fields: string[]): string | undefined {
  return fields.map((field) => payload?.[field]).find(isText);
}

export function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter(isText) : [];
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

/** Copilot writes its transcript about a tenth of a second late. */
const PAUSES_MS = [50, 50, 50, 100, 150, 250, 350];

/** Copilot and older versions of Claude Code leave a turn's answer out of its last event, and in a transcript. */
export async function withAnswer(event: AgentEvent, payload: Payload): Promise<AgentEvent> {
  const path = textOf(payload, "transcript_path", "transcriptPath");
  if (event.phase !== "end" || event.text !== undefined || !path) return event;
  const pauses = event.agent === "copilot" ? [...PAUSES_MS] : [];
  for (;;) {
    const lines = tailOf(path);
    const last = lastMessage(lines ?? []);
    if (last?.text)
      return { ...event, text: last.text.slice(0, limits.prompt), model: event.model ?? last.model };
    const pause = pauses.shift();
    if (!pause || !existsSync(dirname(path))) return event;
    await sleep(pause);
  }
}

/** It has text only if it is the model's, and calls no tool. */
function lastMessage(lines: string[]): Pick<AgentEvent, "text" | "model"> | undefined {
  for (const line of lines.toReversed()) {
    const entry = decodedObject(line);
    if (!entry || entry.isSidechain) continue;
    if (entry.type === "user" || entry.type === "user.message") return {};
    if (entry.type !== "assistant" && entry.type !== "assistant.message") continue;
    const message = objectOf(entry.message ?? entry.data);
    const blocks = Array.isArray(message?.content) ? message.content.map(objectOf) : [];
    const calls = Array.isArray(message?.toolRequests)
      ? message.toolRequests
      : blocks.filter((block) => block?.input);
    const text =
      textOf(message, "content") ?? blocks.flatMap((block) => textOf(block, "text") ?? []).join("\n\n");
    return calls.length > 0 ? {} : { text, model: textOf(message, "model")?.slice(0, limits.name) };
  }
  return undefined;
}
