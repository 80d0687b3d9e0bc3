import { withoutPaths } from "../../agent/redact.ts";
import { parseArguments, pathArgument } from "../../agent/tool-call.ts";
import type { Quotes } from "../../files/quotes.ts";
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
