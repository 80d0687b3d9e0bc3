import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, write } from "../support/model.ts";
import { captureOnce, openEditor } from "./support/editor.ts";

test("prompt, fork, go back, drop, restart, and start the next task", async () => {
  const editor = await openEditor({ files: { "notes.txt": "start\n" } });
  const { folder } = editor;
  const files = () =>
    ["server.txt", "jwt.txt", "cookies.txt"].filter((path) => folder.read(path) !== undefined);
  const prompts = () => editor.chat.prompts();
  async function turn(prompt: string, path: string) {
    editor.model.script(write(path, `${prompt}\n`), `I wrote **${path}**.`);
    await editor.chat.ask(prompt);
    await editor.ui.row(prompt).first().waitFor();
  }

  await turn("Add a server", "server.txt");
  await turn("Use JWT", "jwt.txt");
  await expect.poll(() => editor.ui.rows()).toEqual(["main", "Use JWT", "Add a server", "Start"]);

  await editor.ui.clickAction(editor.ui.row("Add a server"), "Fork from Here");
  await expect.poll(prompts).toEqual(["Add a server"]);
  expect(files()).toEqual(["server.txt"]);
  const { thread: fork } = await folder.ok.status();
  expect(fork).not.toBe("main");
  await editor.untilOn(fork);
  await turn("Use cookies", "cookies.txt");
  const title = "Use cookies";
  await editor.untilOn(title);

  await editor.ui.clickAction(editor.ui.row("main"), "Go To");
  await expect.poll(prompts).toEqual(["Add a server", "Use JWT"]);
  await expect.poll(files).toEqual(["server.txt", "jwt.txt"]);

  await expect.poll(() => editor.ui.rows()).toEqual(["main", "Use JWT", "Add a server", "Start", title]);
  await editor.ui.clickMenu(editor.ui.row(title).first(), "Drop Thread");
  await editor.ui.answer("Cookies break the mobile client", "Drop");
  await expect.poll(() => editor.ui.rows()).not.toContain(title);

  await editor.restart(() => folder.stopHost());
  const { ui, chat } = editor;
  await ui.row("main").waitFor();
  await ui.clickAction(ui.pane("Threads"), "Show Abandoned Threads");
  expect(await ui.row(title).first().innerText()).toContain("Cookies break the mobile client");
  await ui.select(ui.row(title).first());
  await expect.poll(prompts).toEqual(["Add a server", "Use cookies"]);
  await ui.select(ui.row(title).last());
  await ui.select(ui.row("cookies.txt"));
  await ui.page.locator(".monaco-diff-editor").getByText("Use cookies").waitFor();
  expect(files()).toEqual(["server.txt", "jwt.txt"]);
  await chat.button("Back to Current").click();
  await ui.row("main").and(ui.page.locator(".selected")).waitFor();
  await expect.poll(prompts).toEqual(["Add a server", "Use JWT"]);

  await ui.clickAction(ui.row(title).first(), "Go To");
  await editor.untilOn(title);
  expect(files()).toEqual(["server.txt", "cookies.txt"]);
  await ui.statusBar().click();
  await ui.answer("main", "Go To");
  await editor.untilOn("main");

  await ui.clickAction(ui.pane("Threads"), "New Thread");
  await expect.poll(prompts).toEqual([]);
  expect(files()).toEqual(["server.txt", "jwt.txt"]);
});

test("a turn's changes open in the multi-file diff, and can be reverted and restored", async () => {
  const { ui, chat, folder, model } = await openEditor();
  const calls = ["one.txt", "two.txt"].map((path) =>
    call("write_file", { path, content: `text of ${path}\n` }),
  );
  model.script({ calls }, "Done.");
  await chat.ask("Write two files");
  await ui.clickAction(ui.row("Write two files"), "Open Changes");
  await ui.page.locator(".multiDiffEditor").getByText("text of two.txt").waitFor();

  await ui.clickMenu(ui.row("Write two files"), "Revert These Changes");
  await expect.poll(() => folder.read("one.txt")).toBeUndefined();
  await expect.poll(async () => (await ui.rows()).join()).toMatch(/Revert/);
  await ui.expand(ui.row("Write two files"));
  await ui.clickMenu(ui.row("two.txt"), "Restore Files");
  await expect.poll(() => folder.read("two.txt")).toBe("text of two.txt\n");
  expect(folder.read("one.txt")).toBeUndefined();
});

test("a deleted file's row takes back that deletion alone", async () => {
  const { ui, folder } = await openEditor({
    files: { "a.txt": "a\n", "gone.txt": "was here\n" },
    async prepare(folder) {
      await captureOnce(folder);
      folder.write("a.txt", "changed\n");
      rmSync(join(folder.root, "gone.txt"));
      await folder.ok.capture({ label: "Tidy" });
    },
  });
  await ui.expand(ui.row("Tidy"));
  await ui.clickAction(ui.row("gone.txt"), "Revert These Changes");
  await expect.poll(() => folder.read("gone.txt")).toBe("was here\n");
  expect(folder.read("a.txt")).toBe("changed\n");
});

test("a goto during a turn offers to stop it", async () => {
  const { ui, chat, folder, model, untilOn } = await openEditor({
    async prepare(folder) {
      await folder.ok.capture();
      await folder.ok.newThread({ name: "busy" });
      folder.write("two.txt", "only on this thread\n");
      await folder.ok.capture();
    },
  });
  await untilOn("busy");
  await chat.heading("busy").waitFor();
  model.script({ text: "Thinking for ever", hold: new Promise(() => {}) });
  await chat.send("Take your time");
  await chat.page.getByText("Thinking for ever").waitFor();

  await ui.statusBar().click();
  await ui.answer("main", "Go To");
  await ui.choose("Stop the Turn");
  await untilOn("main");
  expect(folder.read("two.txt")).toBeUndefined();
});

test("a thread's editors come back in their order", async () => {
  const { ui, folder, untilOn } = await openEditor({ prepare: captureOnce });
  await untilOn("main");
  const names = ["one.txt", "two.txt", "three.txt"];
  const { thread } = await folder.ok.status();
  await folder.ok.fork({ name: "tabs" });
  await untilOn("tabs");
  for (const name of names) folder.write(name, name);
  for (const name of names) await ui.openFile(name);
  await expect.poll(() => ui.tabs()).toEqual(names);
  await ui.untilHeard();

  await folder.ok.goto({ target: thread });
  await expect.poll(() => ui.tabs()).toEqual([]);
  await folder.ok.goto({ target: "tabs" });
  await expect.poll(() => ui.tabs()).toEqual(names);
  await expect.poll(() => ui.editorText()).toBe("three.txt");
});
