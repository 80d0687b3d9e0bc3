import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { captureOnce, openEditor } from "./support/editor.ts";

async function untilCaptured(folder, path: string, versions: number) {
  await expect.poll(async () => (await folder.ok.recover({ path })).length).toBe(versions);
}

test("Recover brings back hand edits that git threw away, and a deleted file", async () => {
  const { ui, folder } = await openEditor({
    files: { "a.txt": "committed\n" },
    async prepare(folder) {
      folder.commitAll();
      await captureOnce(folder);
    },
  });
  folder.write("a.txt", "an hour of work\n");
  folder.write("new.txt", "never added\n");
  await untilCaptured(folder, "new.txt", 1);
  folder.git("stash", "-u");
  folder.git("stash", "drop");
  await untilCaptured(folder, "new.txt", 2);

  await ui.command("Forkpoint: Recover…");
  await ui.quickInput().getByText("new.txt (deleted)").waitFor();
  await ui.pick("new.txt (deleted)");
  await ui.page.locator(".monaco-diff-editor").getByText("an hour of work").first().waitFor();
  await ui.pick("Restore as Before This Change");
  await ui.quickInput().getByRole("button", { name: "OK" }).click();
  await expect
    .poll(() => [folder.read("a.txt"), folder.read("new.txt")])
    .toEqual(["an hour of work\n", "never added\n"]);

  await folder.ok.purge({ path: "new.txt", yes: true });
  await expect.poll(() => ui.tabs()).toEqual([]);
});

test("File History lists a file's automatic captures, and restores that file alone", async () => {
  const { ui, folder } = await openEditor({
    files: { "a.txt": "first\n", "b.txt": "b\n" },
    prepare: captureOnce,
  });
  folder.write("a.txt", "second\n");
  await untilCaptured(folder, "a.txt", 1);
  folder.write("a.txt", "third\n");
  rmSync(join(folder.root, "b.txt"));
  await untilCaptured(folder, "a.txt", 2);

  await ui.openFile("a.txt");
  await ui.command("Forkpoint: File History");
  const rows = ui.pane("Code History").locator(".monaco-list-row", { hasText: "Saved at" });
  await expect.poll(() => rows.count()).toBe(2);
  await ui.clickAction(rows.last(), "Restore");
  await expect.poll(() => folder.read("a.txt")).toBe("second\n");
  expect(folder.read("b.txt")).toBeUndefined();
});

test("the setting turns automatic captures off for the folder's host", async () => {
  const { ui, folder, untilOn } = await openEditor({
    settings: { "forkpoint.autoCapture": false },
    prepare: captureOnce,
  });
  await untilOn("main");
  folder.write("a.txt", "changed\n");
  expect((await folder.ok.status()).pending).toBeNull();
  await ui.command("Forkpoint: Recover…");
  await ui.toast("turned off").waitFor();
});

test("a purged text leaves the chat, the tree and an open diff, and the dialog says what is out of reach", async () => {
  const secret = "hunter2-correct-horse";
  const { ui, chat, model, folder } = await openEditor({ prepare: captureOnce });
  model.script(
    { calls: [{ name: "write_file", args: { path: "a.txt", content: `password ${secret}\n` } }] },
    `Stored ${secret}.`,
  );
  await chat.ask(`Store ${secret}`);
  await ui.clickAction(ui.row(`Store ${secret}`), "Open Changes");
  await ui.page.locator(".monaco-diff-editor").getByText(secret).first().waitFor();

  await ui.command("Forkpoint: Purge from History…");
  await ui.pick("A Text");
  await ui.answer(secret, "The text to erase");
  await ui.dialog().getByText("cannot reach what a model's provider was sent").waitFor();
  await ui.choose("Purge");
  await ui.toast("still in the folder, in a.txt").waitFor();
  await expect.poll(() => ui.tabs()).toEqual([]);
  await expect.poll(() => chat.prompts()).toEqual(["Store [purged]"]);
  await expect.poll(() => ui.page.locator("body").innerText()).not.toContain(secret);
  expect(await ui.webview().locator("body").innerText()).not.toContain(secret);
  expect(folder.read("a.txt")).toBe(`password ${secret}\n`);
});
