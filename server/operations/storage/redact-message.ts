import { withoutPaths } from "../../agent/redact.ts";
import { parseArguments, pathArgument } from "../../agent/tool-call.ts";
import { decodeText, roundTrips } from "../../base/text.ts";
import type { AnswerBody, MessageContent, ToolBody, ToolCall } from "../../protocol/conversation.ts";

export interface Erasure {
  path: string;
  /** Whether a path, as a model spelled it, is the purged one or lies under it. */
  covers: (path: string) => boolean;
  quotes: Quotes;
}

const PURGED_OUTPUT = "[Purged: this command named a file that was erased from the history.]";

/**
 * A file tool says which file it used. A command does not, so one that names the path loses its text and output,
 * and elsewhere the file's lines are struck out where they show.
 */
export function redactMessage(original: MessageContent, erasure: Erasure): MessageContent {
  const content = withoutPaths(original, erasure.covers) ?? original;
  const { kind, body } = content;
  switch (kind) {
    case "answer":
      return { kind, body: redactAnswer(body, erasure) };
    case "tool":
      return { kind, body: redactTool(body, erasure) };
    case "summary":
      return { kind, body: { ...body, text: erasure.quotes.strikeFrom(body.text) } };
    default:
      return content;
  }
}

/** The path by which a tool's call named a purged file that it wrote. */
export function nameWrittenUnder(
  { kind, body }: MessageContent,
  covers: Erasure["covers"],
): string | undefined {
  if (kind !== "tool" || !["write_file", "edit_file"].includes(body.call.name)) return undefined;
  return body.files?.some(({ path }) => covers(path)) ? pathArgument(body.call) : undefined;
}

function redactAnswer(body: AnswerBody, erasure: Erasure): AnswerBody {
  const text = erasure.quotes.strikeFrom(body.text);
  const reasoning = body.reasoning && erasure.quotes.strikeFrom(body.reasoning);
  const calls = body.calls.map((call) => redactCall(call, erasure));
  const untouched =
    text === body.text && reasoning === body.reasoning && calls.every((call, at) => call === body.calls[at]);
  // What the provider wants back repeats the answer.
  return untouched ? body : { ...body, text, reasoning, calls, native: undefined };
}

function redactTool(body: ToolBody, erasure: Erasure): ToolBody {
  const call = redactCall(body.call, erasure);
  if (isCommandOn(body.call, erasure.path)) return { ...body, call, output: PURGED_OUTPUT };
  // What was read from other files is theirs, even where a line is the same.
  return { ...body, call, output: body.files?.length ? body.output : erasure.quotes.strikeFrom(body.output) };
}

/** The same object if nothing is to change. */
function redactCall(call: ToolCall, { path, quotes }: Erasure): ToolCall {
  if (isCommandOn(call, path)) return { ...call, arguments: JSON.stringify({ command: "[purged]" }) };
  const args = parseArguments(call);
  if (args?.path !== undefined || args?.file_path !== undefined) return call;
  const strike = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? quotes.strikeFrom(value) : value;
  // Arguments that were cut off are no JSON, and may be half of a write.
  const [before, after] = args
    ? [JSON.stringify(args), JSON.stringify(args, strike)]
    : [call.arguments, quotes.strikeFrom(call.arguments)];
  return after === before ? call : { ...call, arguments: after };
}

function isCommandOn(call: ToolCall, path: string): boolean {
  const command = parseArguments(call)?.command;
  const escaped = path.replaceAll(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll("/", "[/\\\\]");
  return typeof command === "string" && new RegExp(`(?<![\\w.-])${escaped}(?![\\w.-])`).test(command);
}

/** Shorter text is too common to be told from anyone else's. */
const SHORTEST = 10;
/** Tools cut a longer line short, so its start is looked for as well. */
const LONG_LINE = 200;
const MAX_PASSAGES = 200_000;
/** A word that is likely a key or a token, and worth finding without the rest of its line. */
const TOKEN = /[\w+/.-]{12,}/g;

const MARK = "[purged]";

/** The lines and tokens of a purged file, to be found wherever a command or a model repeated them. */
export class Quotes {
  readonly #passages = new Set<string>();
  /** The lengths of the passages that start alike, longest first. */
  readonly #lengthsByStart = new Map<string, number[]>();

  get full(): boolean {
    return this.#passages.size >= MAX_PASSAGES;
  }

  learn(bytes: Buffer): void {
    const decoded = decodeText(bytes);
    if (decoded === undefined) return;
    // An editor or another agent may have shown the bytes that are not UTF-8 as Latin-1, and been quoted so.
    const spellings = roundTrips(bytes, decoded) ? decoded : `${decoded}\n${bytes.toString("latin1")}`;
    for (const line of spellings.split(/[\r\n]+/)) {
      if (this.full) return;
      const text = line.trim();
      if (/[\p{L}\d]/u.test(text)) for (const passage of [text, text.slice(0, LONG_LINE)]) this.#add(passage);
      for (const [token] of text.matchAll(TOKEN)) if (/\d/.test(token)) this.#add(token);
    }
  }

  strikeFrom(text: string): string {
    if (this.#passages.size === 0) return text;
    let result = "";
    let copied = 0;
    for (let at = 0; at + SHORTEST <= text.length; at++) {
      const lengths = this.#lengthsByStart.get(text.slice(at, at + SHORTEST));
      const length = lengths?.find((each) => this.#passages.has(text.slice(at, at + each)));
      if (length === undefined) continue;
      result += text.slice(copied, at) + MARK;
      copied = at + length;
      at = copied - 1;
    }
    return result + text.slice(copied);
  }

  #add(passage: string): void {
    if (passage.length < SHORTEST || this.full) return;
    this.#passages.add(passage);
    const start = passage.slice(0, SHORTEST);
    const lengths = this.#lengthsByStart.get(start) ?? [];
    if (lengths.includes(passage.length)) return;
    this.#lengthsByStart.set(
      start,
      [...lengths, passage.length].sort((a, b) => b - a),
    );
  }
}
