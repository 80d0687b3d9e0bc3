import type { FrameLocator } from "playwright-core";

/** What would be markup, a fetch or a command if a page took it for more than text. */
export const hostileText = [
  "<img src=x onerror=alert(1)> <b>bold</b> <script>alert(2)</script>",
  "[run](command:workbench.action.closeWindow) <command:forkpoint.undo> [js](javascript:alert(3))",
  "![pixel](https://example.com/pixel.png) [app](vscode://settings) [up](../secret)",
].join("\n");

/** The elements of a page that only {@link hostileText} could have put there. */
export function markupIn(page: FrameLocator) {
  return page
    .locator(
      'main :is(img, b, script, iframe, [onerror], a[href]:not([href^="https://"]), [data-file*=".."])',
    )
    .evaluateAll((elements) => elements.map(({ outerHTML }) => outerHTML));
}
