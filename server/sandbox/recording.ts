import type { RecordedCall, StubReport } from "../protocol/comparison.ts";
import type { ToolBody, ToolCall, ToolResult } from "../protocol/conversation.ts";
import { Failure } from "../protocol/errors.ts";
import { clipped } from "../protocol/phrases.ts";

const QUOTED_CHARACTERS = 500;

/** The external operations that a stub thread may replay. Each answers one call. */
export class Recording {
  readonly #calls: (RecordedCall & { result: ToolResult })[];
  readonly #used: Set<string>;

  /** `messages` are tool messages by id, oldest first. `used` names those that the thread has replayed. */
  constructor(messages: ReadonlyMap<string, ToolBody>, used: Iterable<string>) {
    this.#calls = [...messages]
      .filter(([, { external }]) => external)
      .map(([id, { call, ...result }]) => ({
        id,
        tool: call.name,
        arguments: canonical(call.arguments),
        result,
      }));
    this.#used = new Set(used);
  }

  /** The result of the next occurrence of this tool with these arguments. */
  answer(call: ToolCall): ToolResult {
    const asked = { tool: call.name, arguments: canonical(call.arguments) };
    const same = this.#calls.filter(
      ({ tool, arguments: text }) => tool === asked.tool && text === asked.arguments,
    );
    const next = same.find(({ id }) => !this.#used.has(id));
    if (!next) {
      throw new Failure(
        "unmatched_external_op",
        `The record has no answer for ${quote(asked)}, so it was not run. ${this.#explainMiss(asked, same.length)}`,
        "Change the prompt so that it keeps to the recorded calls, or fork the source thread without stub mode.",
      );
    }
    this.#used.add(next.id);
    return { ...next.result, stub: next.id };
  }

  report(): StubReport {
    const calls = this.#calls.map(({ id, tool, arguments: text }) => ({ id, tool, arguments: text }));
    return {
      used: calls.filter(({ id }) => this.#used.has(id)),
      left: calls.filter(({ id }) => !this.#used.has(id)),
    };
  }

  #explainMiss(asked: Omit<RecordedCall, "id">, occurrences: number): string {
    if (occurrences > 0) {
      return `That very call was recorded ${occurrences === 1 ? "once" : `${occurrences} times`}, and is used up.`;
    }
    const wanted = letterPairs(asked.arguments);
    const [nearest] = this.#calls
      .map((call) => ({
        call,
        score: Number(call.tool === asked.tool) + overlap(wanted, letterPairs(call.arguments)),
      }))
      .sort((a, b) => b.score - a.score);
    if (!nearest) return "The source thread made no external call after the fork point.";
    return `The nearest recorded call is ${quote(nearest.call)}.`;
  }
}

/** JSON without the differences that mean nothing: spacing, escapes and the order of keys. */
function canonical(text: string): string {
  const sortKeys = (_key: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  try {
    return JSON.stringify(JSON.parse(text.trim() || "{}", sortKeys));
  } catch {
    return text;
  }
}

function quote(call: Omit<RecordedCall, "id">): string {
  return `${call.tool} ${clipped(call.arguments, QUOTED_CHARACTERS)}`;
}

function letterPairs(text: string): Set<string> {
  return new Set(Array.from({ length: text.length }, (_, at) => text.slice(at, at + 2)));
}

/** From 0 to 1. */
function overlap(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((pair) => b.has(pair)).length) / (a.size + b.size);
}
