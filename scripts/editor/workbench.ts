import type { FrameLocator, Locator, Page } from "playwright-core";
import manifest from "../../package.json" with { type: "json" };

/** VS Code's window as a person uses it: by pointer and keyboard. */
export class Workbench {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(45_000);
  }

  /** Waits until the window has loaded and knows the extension. */
  async ready(): Promise<void> {
    await this.page.locator('.activitybar a[aria-label^="Forkpoint"]').waitFor({ timeout: 180_000 });
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.ready();
  }

  /** Opens the Forkpoint side bar, and waits for the chat that opens beside it. */
  async showSideBar(): Promise<void> {
    await this.showThreads();
    await this.page.locator('iframe.webview[src*="purpose=webviewView"]').waitFor();
  }

  /** Opens the Threads view, unless it is open. */
  async showThreads(): Promise<void> {
    const pane = this.pane("Threads");
    // A click closes a side bar that a window was just bringing back, and then it takes another.
    for (let clicks = 0; clicks < 3 && !(await pane.isVisible()); clicks++) {
      await this.page.locator('.activitybar a[aria-label^="Forkpoint"]').click();
      await pane.waitFor({ timeout: 10_000 }).catch(() => undefined);
    }
    await pane.waitFor();
  }

  /** Runs a command by its title in the palette, `Forkpoint: Capture Now`. One that the palette hides is taken from All Commands. */
  async command(title: string): Promise<void> {
    const own = /^Forkpoint: (.+)/.exec(title)?.[1];
    const { commands, menus } = manifest.contributes;
    const id = commands.find((each) => own && each.title.startsWith(own))?.command;
    if (own && menus.commandPalette.some(({ command }) => command === id)) {
      await this.command("Forkpoint: All Commands…");
      await this.type(own, "All Commands");
      return this.pick(own);
    }
    await this.#search(`>${title}`);
    await this.pick(title);
  }

  async openFile(path: string): Promise<void> {
    const name = path.slice(path.lastIndexOf("/") + 1);
    const results = this.quickInput().locator(".monaco-list-row");
    const found = results.filter({ hasText: name });
    // The picker searches the files that it saw last time, so a new one can take a second try.
    do {
      await this.#search(path);
      await found
        .or(results.filter({ hasText: "No matching results" }))
        .first()
        .waitFor();
    } while (!(await found.count()));
    await this.pick(name);
    await this.page.locator(`.editor-group-container.active .monaco-editor[data-uri$="/${name}"]`).waitFor();
  }

  /** Puts the cursor at the start of a line of the active editor. */
  async goToLine(line: number): Promise<void> {
    await this.#search(`:${line}`);
    await this.page.keyboard.press("Enter");
  }

  quickInput(): Locator {
    return this.page.locator(".quick-input-widget:visible");
  }

  /** Clicks the first choice of the open picker that has this text. */
  async pick(text: string | RegExp): Promise<void> {
    // The last click left the pointer on a row, whose tooltip would cover the next one.
    await this.page.mouse.move(0, 0);
    await this.quickInput().locator(".monaco-list-row", { hasText: text }).first().click();
  }

  /** Types into the open input box or picker, which must have `title` if one is given. */
  async type(text: string, title?: string): Promise<void> {
    await this.#input(title).fill(text);
  }

  /** Types the same way, and accepts the text. */
  async answer(text: string, title?: string): Promise<void> {
    await this.type(text, title);
    await this.#input(title).press("Enter");
  }

  /** A view of the side bar, by its title. */
  pane(title: string): Locator {
    return this.page.locator(".pane", {
      has: this.page.locator(".pane-header h3.title", { hasText: new RegExp(`^${title}$`, "i") }),
    });
  }

  /** The rows of a tree whose label is exactly this text. */
  row(label: string, view = "Threads"): Locator {
    const named = this.page.locator(".label-name").getByText(label, { exact: true });
    return this.pane(view).locator(".monaco-list-row", { has: named });
  }

  /** The labels of a tree's visible rows, from the top. */
  rows(view = "Threads"): Promise<string[]> {
    return this.pane(view)
      .locator(".monaco-list-rows > .monaco-list-row")
      .evaluateAll((rows) =>
        rows
          .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
          .map((row) => row.querySelector(".label-name")?.textContent ?? ""),
      );
  }

  async select(row: Locator): Promise<void> {
    await this.#untilTreesRest();
    await row.click();
  }

  async expand(row: Locator): Promise<void> {
    await this.#untilTreesRest();
    // A click misses when rows that are still loading move this one.
    while ((await row.getAttribute("aria-expanded")) === "false")
      await row.locator(".monaco-tl-twistie").click();
  }

  /** Clicks one of the buttons that a row or a view's header shows under the pointer. */
  async clickAction(owner: Locator, title: string): Promise<void> {
    await this.#untilTreesRest();
    await owner.hover();
    await owner.locator(`.actions a[aria-label^="${title}"]`).first().click();
  }

  async clickMenu(owner: Locator, title: string): Promise<void> {
    await this.openMenu(owner);
    await this.chooseInMenu(title);
  }

  async openMenu(owner: Locator): Promise<void> {
    await this.#untilTreesRest();
    await owner.click({ button: "right" });
  }

  async chooseInMenu(title: string): Promise<void> {
    const item = this.page.locator(".monaco-menu").getByRole("menuitem", { name: title }).first();
    // A menu ignores the pointer for its first moments, but not the keyboard.
    await item.hover();
    await item.press("Enter");
  }

  toast(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** Clicks a button of a notification whose toast may have timed out. The list under the bell still has it. */
  async clickInNotifications(text: string, button: string | RegExp): Promise<void> {
    const bell = this.page.locator('.statusbar-item[id="status.notifications"]');
    const list = this.page.locator(".notifications-center.visible");
    await bell.click();
    await list
      .locator(".notification-list-item", { hasText: text })
      .getByRole("button", { name: button })
      .click();
    // No toast shows while the list is open.
    if (await list.isVisible()) await bell.click();
  }

  async clearToasts(): Promise<void> {
    await this.command("Notifications: Clear All Notifications");
  }

  /** Clicks a button of the modal dialog. */
  async choose(title: string): Promise<void> {
    await this.dialog().getByRole("button", { name: title, exact: true }).click();
  }

  dialog(): Locator {
    return this.page.locator(".monaco-dialog-box");
  }

  /** Forkpoint's entry in the status bar. */
  statusBar(): Locator {
    return this.page.locator('.statusbar-item[id="forkpoint.forkpoint.thread"]');
  }

  async statusText(): Promise<string> {
    return (await this.statusBar().innerText()).trim();
  }

  /**
   * Waits until the extension has heard of all that was done in the window, such as typing or opening a tab.
   * Messages reach it in order, so any answer from it proves that.
   */
  async untilHeard(): Promise<void> {
    await this.statusBar().click();
    await this.#input("Go To").press("Escape");
  }

  /** The content of the side bar's webview, or of the webview in the editor area. */
  webview(place: "view" | "editor" = "view"): FrameLocator {
    const isView = '[src*="purpose=webviewView"]';
    return this.page
      .frameLocator(`iframe.webview${place === "view" ? isView : `:not(${isView})`}:visible`)
      .frameLocator("#active-frame");
  }

  /** The text that the active editor shows. */
  async editorText(): Promise<string> {
    const lines = this.page.locator(".editor-group-container.active .view-lines").last();
    return (await lines.innerText()).replaceAll("\u00a0", " ");
  }

  tabs(): Promise<string[]> {
    return this.page.locator(".tabs-container .tab .label-name").allInnerTexts();
  }

  /** Waits until the rows have stopped moving: the editor redraws a tree up to 200 ms after it was told to. */
  async #untilTreesRest(): Promise<void> {
    // A pointer that rests on a row brings up a tooltip over the next.
    await this.page.mouse.move(0, 0);
    const rows = this.page.locator(".part.sidebar .monaco-list-rows");
    let [before, now] = ["", (await rows.allTextContents()).join()];
    while (now !== before) {
      await this.page.waitForTimeout(250);
      [before, now] = [now, (await rows.allTextContents()).join()];
    }
  }

  #input(title: string | undefined): Locator {
    return this.quickInput().filter({ hasText: title }).locator(".quick-input-box input");
  }

  /** By pointer, since a webview that has the keyboard passes keys on late. */
  async #search(text: string): Promise<void> {
    if (await this.quickInput().isVisible()) await this.page.keyboard.press("Escape");
    await this.page.locator(".command-center-center").first().click();
    await this.type(text);
  }
}
