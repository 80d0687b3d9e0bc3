import type { AnswerBody, ToolCall } from "../../protocol/conversation.ts";
import { isRecord } from "../../protocol/json.ts";
import { limits } from "../../protocol/limits.ts";
import { parseArguments } from "../tool-call.ts";
import { requireWithinLimits } from "./checked.ts";

/** A streamed piece of an assistant message, as loosely as servers really send it. */
export interface ChatDelta {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[] | null;
  [field: string]: unknown;
}

interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  [field: string]: unknown;
}

interface OpenCall extends ToolCall {
  index: number | undefined;
  fields: Record<string, unknown>;
}

/** The fields in which providers put reasoning and its signatures, and expect to find them again. */
const REASONING_FIELD = /reasoning|thinking|thought|^extra_content$|^provider_specific_fields$/;

/** Builds one answer from the deltas of a Chat Completions stream. */
export class ChatAssembler {
  #text = "";
  #reasoning = "";
  readonly #fields: Record<string, unknown> = {};
  readonly #calls: OpenCall[] = [];

  /** The names of the tools tell a name that comes in pieces from two calls. */
  constructor(private readonly tools: readonly string[]) {}

  /** Returns what the delta adds for people to read. */
  add(delta: ChatDelta): { text: string; reasoning: string } {
    const { content, refusal } = delta;
    const text = Array.isArray(content)
      ? content.map((part) => part.text ?? "").join("")
      : content || refusal || "";
    const readable = [delta.reasoning_content, delta.reasoning, delta.reasoning_text];
    const reasoning = readable.filter((value) => typeof value === "string").find(Boolean) ?? "";
    this.#text += text;
    this.#reasoning += reasoning;
    mergeReasoning(this.#fields, delta);
    for (const piece of delta.tool_calls ?? [])
      if (this.#calls.length <= limits.calls) this.#addToCall(piece);
    requireWithinLimits({ text: this.#text, reasoning: this.#reasoning, calls: this.#calls });
    return { text, reasoning };
  }

  answer(origin: string): AnswerBody {
    const calls = this.#calls.filter((call, at) => !isEcho(call, this.#calls.slice(0, at)));
    const callFields = calls.map(({ fields }) => fields);
    const hasNative = [this.#fields, ...callFields].some((fields) => Object.keys(fields).length > 0);
    return {
      text: this.#text,
      calls: calls.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })),
      ...(this.#reasoning && { reasoning: this.#reasoning }),
      ...(hasNative && { native: { origin, fields: this.#fields, callFields } }),
    };
  }

  #addToCall(piece: CallDelta): void {
    const given = piece.function?.arguments ?? "";
    const next: OpenCall = {
      id: piece.id ?? "",
      index: piece.index ?? undefined,
      name: piece.function?.name ?? "",
      arguments: typeof given === "string" ? given : JSON.stringify(given),
      fields: {},
    };
    const open = this.#continuedBy(next);
    if (open) {
      open.id ||= next.id;
      open.name = this.#spellsName(open, next) ? open.name + next.name : open.name || next.name;
      // Some servers open a call with empty arguments, and then send the real ones.
      if (open.arguments === "{}" && next.arguments.startsWith("{")) open.arguments = "";
      open.arguments += next.arguments;
    } else this.#calls.push(next);
    mergeReasoning((open ?? next).fields, piece);
  }

  /** Neither id nor index can be trusted alone: each may be missing, repeated, or new on every piece. */
  #continuedBy(next: OpenCall): OpenCall | undefined {
    const candidates = this.#calls.filter(
      ({ index }) =>
        next.index === undefined || index === next.index || (index === undefined && next.name === ""),
    );
    const open = candidates.findLast(({ id }) => id !== "" && id === next.id) ?? candidates.at(-1);
    if (!open)
      return next.name === "" ? this.#calls.findLast(({ id }) => id !== "" && id === next.id) : undefined;
    const complete = (): boolean =>
      open.arguments.trimEnd().endsWith("}") && parseArguments(open) !== undefined;
    const otherId = next.id !== "" && open.id !== "" && next.id !== open.id;
    if (next.name === "") return otherId && complete() ? undefined : open;
    if (open.name === "" || this.#spellsName(open, next)) return open;
    return otherId || next.name !== open.name || complete() ? undefined : open;
  }

  #spellsName(open: OpenCall, next: OpenCall): boolean {
    return open.arguments === "" && this.tools.some((name) => name.startsWith(open.name + next.name));
  }
}

/** Some servers repeat a call's name on every piece, a last and empty one included, or end with the whole call again. */
function isEcho(call: OpenCall, earlier: OpenCall[]): boolean {
  const same = ({ id, index, name }: OpenCall): boolean =>
    name === call.name && index === call.index && (id === call.id || call.id === "");
  if (call.arguments.trim() === "") return call.name === "" || earlier.some(same);
  return call.id !== "" && earlier.some((other) => same(other) && other.arguments === call.arguments);
}

function mergeReasoning(fields: Record<string, unknown>, delta: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(delta)) {
    if (!REASONING_FIELD.test(name) || value === null) continue;
    const before = fields[name];
    if (typeof value === "string" && typeof before === "string") fields[name] = before + value;
    else if (Array.isArray(value))
      fields[name] = value.reduce(mergeDetail, Array.isArray(before) ? before : []);
    else fields[name] = isRecord(value) && isRecord(before) ? { ...before, ...value } : value;
  }
}

/** A block of reasoning text arrives in pieces, and its signature holds only for the whole. */
function mergeDetail(details: unknown[], piece: unknown): unknown[] {
  const last = details.at(-1);
  if (!isRecord(last) || !isRecord(piece) || last.type !== piece.type || last.index !== piece.index) {
    return [...details, piece];
  }
  const key = ["text", "summary", "thinking"].find((name) => typeof last[name] === "string");
  if (key === undefined || last.signature) return [...details, piece];
  const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value !== null));
  const text = [last[key], piece[key]].filter((part) => typeof part === "string").join("");
  return details.with(-1, { ...last, ...given, [key]: text });
}
