import type { Workbench } from "../../../scripts/editor/workbench.ts";

/** The Chat view as a person uses it. */
export function chatOf(ui: Workbench) {
  const page = ui.webview("view");
  const box = page.getByRole("textbox", { name: "Prompt", exact: true });
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const turn = (text: string) => page.getByRole("article").filter({ hasText: text }).last();

  async function send(prompt: string) {
    await box.fill(prompt);
    await box.press("Enter");
  }

  /** Waits until the turn that shows this text is over. */
  async function finished(text: string) {
    await turn(text).getByRole("toolbar").waitFor();
    // The text box hears of the end later than the turn does, and until then it holds a prompt back.
    await button("Stop").waitFor({ state: "hidden" });
  }

  return {
    page,
    box,
    button,
    turn,
    send,
    finished,
    /** Pastes or drops a PNG on the text box. */
    give: (how: "paste" | "drop", bytes: Buffer) =>
      box.evaluate(
        (element, [type, numbers]) => {
          const data = new DataTransfer();
          data.items.add(new File([new Uint8Array(numbers)], "image.png", { type: "image/png" }));
          element.dispatchEvent(
            type === "paste"
              ? new ClipboardEvent(type, { clipboardData: data })
              : new DragEvent(type, { dataTransfer: data, bubbles: true }),
          );
        },
        [how, [...bytes]] as const,
      ),
    /** What the chat says of the last move. */
    notice: (text: string) => page.locator(".notice", { hasText: text }),
    /** The heading that names the thread. */
    heading: (name: string) => page.getByRole("heading", { name }),
    prompts: () => page.locator("article .prompt > p").allInnerTexts(),
    /** Sends a prompt and waits for its turn to end. */
    ask: async (prompt: string) => {
      await send(prompt);
      await finished(prompt);
    },
    /** Clicks a button under the turn that shows this text. */
    act: (text: string, name: string) => turn(text).getByRole("button", { name, exact: true }).click(),
    actFromMenu: async (text: string, name: string) => {
      await turn(text).getByRole("button", { name: "More Actions" }).click();
      await page.getByRole("menuitem", { name, exact: true }).click();
    },
  };
}
