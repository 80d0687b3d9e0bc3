import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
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

/** Safari ends a composition before its Enter arrives, and marks that key only by this code. */
const IME_KEY_CODE = 229;

/** Enter, unless it adds a line or confirms what an input method is composing. */
export function isSendKey(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !isComposing(event);
}

export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Keeps a text box as high as its text needs at the page's width, up to the height that its style allows. */
export function useFittingHeight(ref: RefObject<HTMLTextAreaElement | null>, text: string): void {
  useLayoutEffect(() => {
    const fit = (): void => {
      const box = ref.current;
      if (!box) return;
      box.style.height = "auto";
      if (text !== "") box.style.height = `${box.scrollHeight}px`;
    };
    fit();
    window.addEventListener("resize", fit);
    return () => window.removeEventListener("resize", fit);
  }, [ref, text]);
}
