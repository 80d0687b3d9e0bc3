import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";

/**
 * The editor focuses a page as a whole. This passes that on to what a person came for, unless they clicked or
 * something else has it. It looks again after each of `changes`, which may have removed what had the focus.
 */
export function useSpareFocus(element: RefObject<HTMLElement | null>, changes: unknown[] = []): void {
  useEffect(() => {
    const take = (): void => {
      const { activeElement, body } = document;
      if (document.hasFocus() && activeElement === body && !body.matches(":active")) element.current?.focus();
    };
    take();
    window.addEventListener("focus", take);
    return () => window.removeEventListener("focus", take);
  }, changes);
}
