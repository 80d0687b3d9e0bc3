/** Answers as another agent gets them. Every byte costs it context, so they are compact and come in pages. */

import { z } from "zod";
import { decodeText } from "../base/text.ts";
import type { Result } from "../protocol/errors.ts";
import { Failure, toResult } from "../protocol/errors.ts";
import { authorName, clipped, count, oneLine, shortId } from "../protocol/phrases.ts";
import type { OperationName, Value } from "../protocol/table.ts";
import type { TurnView } from "../protocol/turn-view.ts";

const PAGE_CHARACTERS = 12_000;
const TEXT_CHARACTERS = 2000;

export const pageParam = z
  .number()
  .int()
  .positive()
  .describe("which page of a long answer, from 1")
  .optional();

/** An answer of more than one page says which this is, and how many there are. */
export async function answerFor(
  name: OperationName,
  value: unknown,
  asked: unknown,
): Promise<Result<unknown> & { page?: number; pages?: number }> {
  const compact = compactors[name] as ((value: unknown) => unknown) | undefined;
  const pages = paged(compact ? compact(value) : value);
  const page = Number(asked ?? 1);
  const result = await toResult(() => {
    if (page - 1 in pages) return pages[page - 1];
    throw new Failure(
      "invalid_argument",
      `This answer has ${count(pages.length, "page")}.`,
      "Ask for one of them, from 1.",
    );
  });
  return result.ok && pages.length > 1 ? { ...result, page, pages: pages.length } : result;
}

const compactors: { [Name in OperationName]?: (value: Value<Name>) => unknown } = {
  // What was said and done inside a turn is in `conversation`.
  timeline: (entries) =>
    entries
      .filter(({ forkPoint, kind }) => forkPoint && kind !== "step")
      .map(({ id, kind, label, author, changed }) => ({
        id: shortId(id),
        kind,
        label: label && oneLine(label),
        by: authorName(author),
        changed,
      })),
  conversation: ({ name, omitted, turns }) => ({ name, omitted, turns: turns.map(compactTurn) }),
  file({ base64, type }) {
    const bytes = Buffer.from(base64, "base64");
    return { type, bytes: bytes.length, text: decodeText(bytes) };
  },
};

function compactTurn({ capture, agent, prompt, items, changed, outcome }: TurnView): object {
  const calls = items.flatMap((item) =>
    item.kind === "tool" ? oneLine(`${item.name} ${item.subject}`) : [],
  );
  const answers = items.flatMap((item) => (item.kind === "answer" && item.text ? item.text : []));
  return {
    capture: capture && shortId(capture),
    by: authorName(agent),
    prompt: clipped(prompt, TEXT_CHARACTERS),
    calls: calls.length > 0 ? clipped(calls.join("; "), TEXT_CHARACTERS) : undefined,
    answer: clipped(answers.at(-1) ?? "", 2 * TEXT_CHARACTERS),
    changed,
    outcome: outcome?.status,
  };
}

/** Splits a list or a text. Of an object it splits the largest field, and repeats the others. */
function paged(value: unknown): unknown[] {
  if (sizeOf(value) <= PAGE_CHARACTERS) return [value];
  if (typeof value === "string") return value.match(new RegExp(`[^]{1,${PAGE_CHARACTERS}}`, "gu")) ?? [];
  if (Array.isArray(value)) {
    const pages: unknown[][] = [];
    let room = 0;
    for (const item of value.flatMap(paged)) {
      if (sizeOf(item) > room) {
        pages.push([]);
        room = PAGE_CHARACTERS;
      }
      room -= sizeOf(item);
      pages.at(-1)?.push(item);
    }
    return pages;
  }
  const fields = Object.entries(value as object);
  const [key, largest] = fields.reduce((one, other) => (sizeOf(other[1]) > sizeOf(one[1]) ? other : one));
  return paged(largest).map((part) => ({ ...(value as object), [key]: part }));
}

function sizeOf(value: unknown): number {
  return JSON.stringify(value ?? null).length;
}
