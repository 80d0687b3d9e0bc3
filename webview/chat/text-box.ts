/** Safari ends a composition before its Enter arrives, and marks that key only by this code. */
const IME_KEY_CODE = 229;

/** Enter, unless it adds a line or confirms what an input method is composing. */
export function isSendKey(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !isComposing(event);
}

export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Grows a text box with its text, up to the height that its style allows. */
export function fitToText(box: HTMLTextAreaElement | null): void {
  if (!box) return;
  box.style.height = "auto";
  if (box.value !== "") box.style.height = `${box.scrollHeight}px`;
}
