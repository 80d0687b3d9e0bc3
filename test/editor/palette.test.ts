import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { isolatedEnvironment } from "../../scripts/editor/installation.ts";
import { call, type ScriptedModel, write } from "../support/model.ts";
import { countingServer } from "../support/web.ts";
import { type EditorOptions, openEditor, type TestFolder } from "./support/editor.ts";

/** A git repository on `trunk`, with one capture and whatever `more` adds before the window opens. */
function openRepository(more?: EditorOptions["prepare"]) {
  return openEditor({
    async prepare(folder, model) {
      folder.commitAll();
      await folder.ok.capture();
      await more?.(folder, model);
    },
  });
}

async function writeB(folder: TestFolder, model: ScriptedModel) {
  model.script(write("b.txt", "first\n"), "Done.");
  await folder.ok.run({ prompt: "Write b" });
}

/** Switches to a new branch `other`, and commits there. */
async function branchOff(folder: TestFolder) {
  folder.git("switch", "-c", "other");
  folder.write("c.txt", "c\n");
  folder.git("add", "c.txt");
  folder.git("commit", "-m", "Add c");
  await folder.ok.capture();
}

/** The status bar would cut a longer name short, and the icon with it. */
const hostileName = "[x](command:workbench.action.quit)$(bug)";

test("text from a prompt or a name is never a link or an icon", async () => {
  const { ui, folder, untilOn } = await openRepository();
  await folder.ok.fork({ name: hostileName });
  await folder.ok.goto({ target: "main" });
  await expect.poll(() => ui.rows()).toEqual(["main", "Capture", hostileName]);
  // With the chat out of sight, a move is told in a notification.
  await ui.command("View: Toggle Secondary Side Bar Visibility");
  await ui.clickAction(ui.row(hostileName), "Go To");
  await expect.poll(() => ui.statusText()).toContain("(bug)");
  await ui.toast("command:workbench.action.quit").waitFor();
  expect(await ui.page.locator(".notification-list-item-message a").count()).toBe(0);
  expect(await ui.statusBar().locator(".codicon-bug").count()).toBe(0);
  await ui.toast("command:").getByRole("button", { name: /^Undo/ }).click();
  await untilOn("main");
});

test("an Undo button that has been overtaken leaves the chat, and in a notification reverses nothing", async () => {
  const { ui, chat, folder } = await openRepository(async (folder) => {
    for (const name of ["other", "third", "fourth"]) await folder.ok.fork({ from: "main", name });
    await folder.ok.goto({ target: "main" });
  });
  await chat.heading("main").waitFor();
  await ui.clickAction(ui.row("other"), "Go To");
  await chat.notice("On other").getByRole("button", { name: /^Undo/ }).click();
  const redo = chat.notice("On main").getByRole("button", { name: /^Redo/ });
  await redo.waitFor();
  await folder.ok.drop({ thread: "third" });
  await redo.waitFor({ state: "detached" });

  await ui.command("View: Toggle Secondary Side Bar Visibility");
  await ui.clickAction(ui.row("other"), "Go To");
  await ui.toast("On other").waitFor();
  await folder.ok.drop({ thread: "fourth" });
  await ui.clickInNotifications("On other", /^Undo/);
  await ui.toast("no longer applies").waitFor();
  expect((await folder.ok.status()).thread).toBe("other");
});

test("an alternative folds under its turn", async () => {
  const { ui, folder, model } = await openRepository(writeB);
  model.script(write("b.txt", "second\n"), "Done again.");
  await ui.clickMenu(ui.row("Write b"), "Regenerate");
  await expect.poll(() => folder.read("b.txt")).toBe("second\n");
  await expect.poll(async () => (await folder.ok.status()).running).toEqual([]);
  // The rows that are awaited next are also those from before, which a slow window would still show.
  await ui.row("Before the fork").waitFor();

  await folder.ok.goto({ target: "main" });
  await expect.poll(() => ui.rows()).toEqual(["main", "Write b", "Capture"]);
  await ui.expand(ui.row("Write b").first());
  await expect.poll(() => ui.rows()).toEqual(["main", "Write b", "Write b", "b.txt", "Capture"]);
});

test("a turn is replayed from the record, and nothing goes live", async () => {
  const site = await countingServer();
  const fetching = { calls: [call("fetch_url", { url: `${site.url}/` })] };
  const { ui, model } = await openRepository(async (folder, model) => {
    model.script(fetching, "Fetched.", fetching, "Fetched again.");
    await folder.ok.run({ prompt: "Fetch the page", approve: true });
  });

  await ui.clickMenu(ui.row("Fetch the page"), "Replay with Stubs");
  await ui.pick("With another prompt");
  await ui.answer("Fetch it, please", "Replay");
  await ui.toast("1 stub used, 0 left").waitFor();
  expect(model.requests.at(-1)?.results.join()).toContain("visit 1");

  model.script({ calls: [call("fetch_url", { url: `${site.url}/never-recorded` })] });
  await ui.row("Fetch it, please").first().waitFor();
  await ui.clickMenu(ui.row("Fetch the page"), "Replay with Stubs");
  await ui.pick("As it was");
  await ui.toast("failed. The record has no answer").getByRole("button", { name: "Show Chat" }).waitFor();
  expect(site.visits).toEqual(["/"]);
});

test("a prompt on a stub thread in the folder offers its result", async () => {
  const { ui, chat, folder, model, untilOn } = await openRepository();
  const { thread } = await folder.ok.status();
  await folder.ok.fork({ mode: "stub", name: "stubbed" });
  await folder.ok.ship({ thread: "stubbed" });
  await chat.heading("stubbed").waitFor();
  model.script(write("stubbed.txt", "made\n"), "Made it.");
  await chat.send("Make it");
  await chat.finished("Made it.");
  await ui.toast("run in a sandbox").getByRole("button", { name: "Bring the Result" }).click();
  await chat.finished("Made it.");
  await expect.poll(() => folder.read("stubbed.txt")).toBe("made\n");
  await folder.ok.goto({ target: thread });
  await untilOn(thread);
});

test("knowledge is searched from the palette", async () => {
  const { ui, folder } = await openRepository();
  folder.write("../handbook.md", "# Retries\n\nBack off exponentially.\n");
  await folder.ok.addKnowledge({ path: `${folder.root}/../handbook.md` });
  await ui.command("Forkpoint: Search Knowledge…");
  await ui.type("exponential", "Search Knowledge");
  await ui.pick("Retries");
  await expect.poll(() => ui.editorText()).toContain("Back off exponentially.");
});

test("a thread is exported to a branch", async () => {
  const { ui, folder } = await openRepository(writeB);
  await ui.command("Forkpoint: Export to a Git Branch…");
  await ui.pick("current");
  await ui.answer("feature", "The new branch");
  await ui.pick("One commit");
  await ui.answer("Add b", "The commit message");
  await ui.toast("git does not track: b.txt").waitFor();
  expect(folder.git("show", "feature:b.txt")).toBe("first\n");
  expect(folder.git("log", "-1", "--format=%s", "feature")).toBe("Add b\n");
});

test("connecting an agent shows the change before it makes it", async () => {
  const { ui } = await openRepository();
  const settings = `${isolatedEnvironment(inject("installation").profile).CLAUDE_CONFIG_DIR}/settings.json`;
  await ui.command("Forkpoint: Connect an Agent…");
  await ui.pick(settings);
  await ui.page.locator(".monaco-diff-editor").getByText("UserPromptSubmit").waitFor();
  expect(existsSync(settings)).toBe(false);
  await ui.pick("Add the hooks");
  await ui.toast("Claude Code is connected").waitFor();
  expect(readFileSync(settings, "utf8")).toContain("UserPromptSubmit");
  await ui.page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
});

test("a purge asks first, and the store verifies afterwards", async () => {
  const { ui, folder } = await openRepository(writeB);
  expect(await folder.captured("main", "b.txt")).toBe("first\n");
  await ui.command("Forkpoint: Purge from History…");
  await ui.pick("A File or Folder");
  await ui.answer("b.txt", "The file or folder");
  await ui.choose("Purge");
  await ui.toast("Erased b.txt").waitFor();
  await expect(folder.captured("main", "b.txt")).rejects.toThrow("not_found");
  await ui.command("Forkpoint: Verify Store");
  await ui.toast("The store is intact").waitFor();
});

test("a switch of branch in a terminal shows in the status bar", async () => {
  const { folder, untilOn } = await openRepository();
  await branchOff(folder);
  await untilOn("main");
  folder.git("switch", "trunk");
  await untilOn("trunk");
});

test("a prompt that is sent just after a switch of branch never runs on the thread that was left", async () => {
  const { chat, folder, model } = await openRepository(async (folder) => {
    await branchOff(folder);
    folder.git("switch", "trunk");
  });
  const { thread } = await folder.ok.status();
  await chat.heading(thread).waitFor();
  await chat.box.fill("Go on");
  model.script("Going on.");
  folder.git("switch", "other");
  await chat.box.press("Enter");
  // The window may have heard of the switch in time, and then the prompt runs where the folder is.
  const refusal = chat.page.getByText("so the prompt was not sent");
  await refusal.or(chat.turn("Going on.")).waitFor();
  if (await refusal.isVisible()) {
    await chat.heading((await folder.ok.status()).thread).waitFor();
    await expect.poll(() => chat.box.inputValue()).toBe("Go on");
    await chat.box.press("Enter");
  }
  await chat.finished("Going on.");
  expect(JSON.stringify(await folder.ok.conversation({ target: thread }))).not.toContain("Go on");
  expect(JSON.stringify(await folder.ok.conversation())).toContain("Go on");
  folder.git("switch", "trunk");
  await chat.heading(thread).waitFor();
});

test("a long list is paged", async () => {
  const { ui, folder } = await openRepository();
  for (let index = 100; index < 205; index++) folder.write(`many/${index}.txt`, "");
  await folder.ok.capture({ label: "many files" });
  await ui.select(ui.row("many files"));
  await ui.select(ui.row("100.txt"));
  await expect
    .poll(async () => {
      await ui.pane("Threads").locator(".monaco-list").press("PageDown");
      return ui.rows();
    })
    .toContain("Show more files");
  expect(await ui.rows()).not.toContain("200.txt");
  await ui.select(ui.row("Show more files"));
  await ui.row("200.txt").waitFor();
});

test("a long thread shows its latest captures, and earlier ones when asked", async () => {
  const { ui } = await openRepository(async (folder) => {
    for (let number = 1; number <= 105; number++) await folder.ok.capture({ label: `Mark ${number}` });
  });
  const list = ui.pane("Threads").locator(".monaco-list");
  const rowsAfter = async (key: string) => {
    await list.press(key);
    return ui.rows();
  };
  await expect.poll(() => rowsAfter("Home")).toContain("Mark 105");
  await expect.poll(() => rowsAfter("PageDown")).toContain("Show earlier captures");
  expect(await ui.rows()).not.toContain("Mark 5");
  await ui.select(ui.row("Show earlier captures"));
  await expect.poll(() => ui.rows()).toContain("Mark 5");
});

test("idle threads fold away", async () => {
  const { ui, folder } = await openRepository(async (folder) => {
    await folder.ok.newThread({ name: "older" });
  });
  folder.write(".vscode/settings.json", JSON.stringify({ "forkpoint.idleDays": 0 }));
  await folder.ok.newThread({ name: "fresh" });
  await expect
    .poll(async () => (await ui.rows()).filter((label) => /^(fresh|Earlier|older)$/.test(label)))
    .toEqual(["fresh", "Earlier"]);
  await ui.expand(ui.row("Earlier"));
  await ui.row("older").waitFor();
});

test("knowledge that is added on a pinned fork is offered through another fork", async () => {
  const { ui, folder, untilOn } = await openRepository();
  await folder.ok.fork({ name: "pinned" });
  await untilOn("pinned");
  folder.write("../limits.md", "Uploads are capped.\n");
  await ui.command("Forkpoint: Add Knowledge…");
  await ui.pick("A document");
  await ui.quickInput().getByText("..", { exact: true }).waitFor();
  await ui.type(join(folder.root, "../"));
  await ui.pick("limits.md");
  await ui.choose("Fork with Today's");
  await expect.poll(() => folder.ok.searchKnowledge({ query: "uploads" })).toHaveLength(1);
});
