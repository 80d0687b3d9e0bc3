import { expect, test } from "vitest";
import { write } from "../support/model.ts";
import { unixTest } from "../support/platform.ts";
import { type Editor, openEditor } from "./support/editor.ts";

/** A window on `main`, whose one turn wrote `b.txt`. */
async function openWithTurn() {
  const editor = await openEditor({
    async prepare(folder, model) {
      model.script(write("b.txt", "first\n"), "Done.");
      await folder.ok.run({ prompt: "Write b" });
    },
  });
  await editor.ui.row("Write b").waitFor();
  return editor;
}

/** Clicks while the Threads view waits for a host that is paused, as it waits for a busy one. */
async function whileTreeWaits({ ui, folder }: Editor, click: () => Promise<void>) {
  const { pid } = (await folder.ok.status()).host;
  process.kill(pid, "SIGSTOP");
  try {
    await ui.command("Forkpoint: Refresh");
    await click();
    // The extension answers this without the host, and only after it has heard of the click.
    await ui.command("Forkpoint: Show Log");
    await ui.page.locator(".part.panel .output-view").waitFor();
  } finally {
    process.kill(pid, "SIGCONT");
  }
}

unixTest("a row's menu works while its tree waits for the host", async () => {
  const editor = await openWithTurn();
  const { ui, folder, model } = editor;
  model.script(write("b.txt", "second\n"), "Done again.");
  await whileTreeWaits(editor, () => ui.clickMenu(ui.row("Write b"), "Regenerate"));
  await expect.poll(() => folder.read("b.txt")).toBe("second\n");
});

unixTest("a row is selected, and its button works, while its tree waits for the host", async () => {
  const editor = await openWithTurn();
  const { ui, chat, folder } = editor;
  await whileTreeWaits(editor, () => ui.select(ui.row("Start")));
  await chat.page.getByText("Only looking").waitFor();
  await whileTreeWaits(editor, () => ui.clickAction(ui.row("Start"), "Go To"));
  await expect.poll(() => folder.read("b.txt")).toBeUndefined();
});

test("a menu whose row has gone says so, and acts on no other row", async () => {
  const { ui, folder, model } = await openWithTurn();
  await ui.openMenu(ui.row("Write b"));
  await folder.ok.newThread({ name: "next" });
  model.script("Done.");
  await folder.ok.run({ prompt: "Another task" });
  await ui.row("Another task").waitFor();
  await ui.chooseInMenu("Edit and Resend");
  await ui.toast("That row changed as you clicked it").waitFor();
  expect(await ui.quickInput().count()).toBe(0);
});
