import { expect, test } from "vitest";
import { write } from "../support/model.ts";
import { openEditor, TestFolder } from "./support/editor.ts";

function openWithTurns() {
  return openEditor({
    async prepare(folder, model) {
      for (const name of ["b", "c"]) {
        model.script(write(`${name}.txt`, name), "Done.");
        await folder.ok.run({ prompt: `Write ${name}` });
      }
    },
  });
}

test("the tree has titles, forks after their parents, ways as a group, and the past and shipped work folded", async () => {
  const { ui, folder, model, untilOn } = await openWithTurns();
  model.otherwise("Fine.");
  await folder.ok.fork({ name: "done" });
  await folder.ok.goto({ target: "main" });
  await folder.ok.tryWays({ prompts: ["One way", "Another way"] });
  await folder.ok.newThread({ name: "finished" });
  await folder.ok.ship({ thread: "finished" });
  await folder.ok.fork({ from: "main@1" });
  await folder.ok.run({ prompt: "Use a queue" });
  await untilOn("Use a queue");
  await expect
    .poll(() => ui.rows())
    .toEqual([
      "main",
      "Use a queue",
      "Use a queue",
      "Before the fork",
      "2 ways",
      "One way",
      "Another way",
      "done",
      "Earlier",
    ]);
  await ui.clickMenu(ui.row("Use a queue").first(), "Rename Thread…");
  await ui.answer("Queues", "Rename");
  await untilOn("Queues");
  expect((await folder.ok.status()).thread).toBe("fork-1");
});

test("the chat opens beside the threads in a second project too", async () => {
  const { openAnother } = await openEditor();
  const other = await openAnother(new TestFolder({ "b.txt": "b\n" }).root);
  await expect.poll(() => other.webview().getByText("What shall we try?").count()).toBe(1);
});

test("the palette leads with a dozen commands, and Go Back leads to a rewind", async () => {
  const { ui, chat, folder } = await openWithTurns();
  await folder.ok.accept({ all: true });
  await ui.page.locator(".command-center-center").first().click();
  await ui.type(">Forkpoint: ");
  const own = ui
    .quickInput()
    .locator(".monaco-list-row")
    .filter({ hasText: /^Forkpoint: (?!Focus on)/ });
  await expect.poll(() => own.count()).toBe(12);
  await ui.command("Forkpoint: Go Back…");
  await ui.pick("Rewind to before a turn");
  await ui.pick("turn 2");
  await expect.poll(() => chat.box.inputValue()).toBe("Write c");
  expect(folder.read("c.txt")).toBeUndefined();
});

test("after a turn Go Back leads with a rewind, which says what a commit keeps and claims no loss", async () => {
  const { ui, chat, folder } = await openEditor({
    async prepare(folder, model) {
      folder.commitAll();
      await folder.ok.fork();
      model.script(write("b.txt", "b"), "Done.");
      await folder.ok.run({ prompt: "Write b" });
      folder.write("mine.txt", "mine");
      await folder.ok.capture();
      folder.git("add", ".");
      folder.git("commit", "-m", "Both");
      folder.write("loose.txt", "loose");
    },
  });
  await ui.command("Forkpoint: Go Back…");
  await ui.quickInput().getByText("Undo “fork Write b”").waitFor();
  await ui.page.keyboard.press("Enter");
  await ui.pick("turn 1");
  await ui.dialog().getByText("keep all that is committed, even from later turns").waitFor();
  await ui.choose("Carry");
  await ui.toast("Your later edits to loose.txt are not in this version").waitFor();
  await expect.poll(() => chat.box.inputValue()).toBe("Write b");
  expect(["b.txt", "mine.txt", "loose.txt"].map((path) => folder.read(path))).toEqual([
    "b",
    "mine",
    undefined,
  ]);
});

test("the folder's pending hunks are not offered under a turn that is only looked at", async () => {
  const { ui, chat } = await openWithTurns();
  await chat.button("Undo All").waitFor();
  await ui.select(ui.row("Write b"));
  await chat.button("Back to Current").waitFor();
  expect(await chat.button("Undo All").count()).toBe(0);
});

test("from the palette a command names the turn that the chat shows, and a double click forks once", async () => {
  const { ui, chat, folder } = await openWithTurns();
  await ui.select(ui.row("Write b"));
  await ui.command("Forkpoint: Rewind Turn");
  await ui.dialog().getByText("Rewind “Write b” on main?").waitFor();
  await ui.choose("Cancel");
  await chat.turn("Write b").getByRole("button", { name: "Fork from Here" }).dblclick();
  await chat.notice("On fork-1").waitFor();
  await ui.untilHeard();
  expect(await folder.ok.threads({ all: true })).toHaveLength(2);
});

test("an edited prompt outlasts a look elsewhere, an empty answer is said, and the chat works in a tab", async () => {
  const { ui, chat, model } = await openWithTurns();
  await chat.turn("Write c").getByRole("button", { name: "Edit and Resend" }).click();
  const edited = chat.page.getByRole("textbox", { name: "Edited prompt" });
  await edited.fill("Half a thought");
  await ui.select(ui.row("Write b"));
  await chat.button("Back to Current").click();
  await expect.poll(() => edited.inputValue()).toBe("Half a thought");

  await ui.command("Forkpoint: Open Chat in Editor");
  const tab = ui.webview("editor");
  model.script("");
  await tab.getByRole("textbox", { name: "Prompt", exact: true }).fill("Say nothing");
  await tab.getByRole("textbox", { name: "Prompt", exact: true }).press("Enter");
  for (const page of [tab, chat.page]) await page.getByText("The agent gave no answer.").waitFor();
});

test("a dropped alternative shows with the eye, and a replayed prompt keeps its lines", async () => {
  const { ui, folder, model } = await openWithTurns();
  model.otherwise("Fine.");
  const { thread } = await folder.ok.edit({ prompt: "First\nSecond" });
  await ui.clickMenu(ui.row("First"), "Replay with Stubs");
  await ui.pick("With another prompt");
  await ui.quickInput().locator("input").press("Enter");
  await ui.toast("is done").waitFor();
  expect(model.requests.at(-1)?.prompt).toBe("First\nSecond");
  await folder.ok.goto({ target: "main" });
  await folder.ok.drop({ thread, reason: "Worse" });
  await ui.command("Forkpoint: Show Abandoned Threads");
  await ui.pane("Threads").getByText("abandoned: Worse").waitFor();
});
