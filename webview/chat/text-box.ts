import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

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
