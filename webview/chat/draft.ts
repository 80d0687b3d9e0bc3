import type { Attached } from "../../server/protocol/panels/chat.ts";

/** A prompt that is not in the store yet. */
export interface Draft {
  text: string;
  attached: Attached[];
}

export const emptyDraft: Draft = { text: "", attached: [] };

/** Both drafts, so that putting a prompt back never costs what was typed since. A prompt carries one selection. */
export function merged(first: Draft, second: Draft): Draft {
  const texts = new Set([first.text, second.text].filter((text) => text.trim() !== ""));
  const byKey = new Map(
    [...first.attached, ...second.attached].map((each) => [each.selected ? "" : each.path, each]),
  );
  return { text: [...texts].join("\n\n"), attached: [...byKey.values()] };
}

/** The `@word` that the caret is at the end of. */
export function mentionAt(text: string, caret: number): { start: number; query: string } | undefined {
  const query = /(?:^|\s)@(\S*)$/.exec(text.slice(Math.max(0, caret - 200), caret))?.[1];
  return query === undefined ? undefined : { start: caret - query.length - 1, query };
}

/** Replaces an `@word` with what was picked for it. What `@path` cannot spell is attached instead. */
export function withMention(
  draft: Draft,
  start: number,
  end: number,
  picked: Attached,
): Draft & { caret: number } {
  const { path, selected } = picked;
  const spelled = !selected && !/["\n]/.test(path);
  const word = /^[\w./-]*\w$/.test(path) ? path : `"${path}"`;
  const head = draft.text.slice(0, start) + (spelled ? `@${word} ` : "");
  const { attached } = spelled ? draft : merged(draft, { text: "", attached: [picked] });
  return { text: head + draft.text.slice(end), attached, caret: head.length };
}
