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
  const finished = (text: string) => turn(text).getByRole("toolbar").waitFor();

  return {
    page,
    box,
    button,
    turn,
    send,
    finished,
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
