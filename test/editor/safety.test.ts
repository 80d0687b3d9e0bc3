import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Workbench } from "../../scripts/editor/workbench.ts";
import { call } from "../support/model.ts";
import { openEditor, type TestFolder } from "./support/editor.ts";

const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");

/** A git repository on `trunk`, with the capture `base` unless the test is about a folder without history. */
function openRepository({ captured = true } = {}) {
  return openEditor({
    files: { "long.txt": lines, "a.txt": "first\n" },
    settings: { "forkpoint.confirmDeletions": 3, "files.hotExit": "off" },
    async prepare(folder) {
      folder.commitAll();
      if (captured) await folder.ok.capture({ label: "base" });
    },
  });
}

async function typeAtTop(ui: Workbench, path: string, text: string) {
  await ui.openFile(path);
  await ui.goToLine(1);
  await ui.page.keyboard.insertText(text);
  await ui.page.locator(".tab.active.dirty").waitFor();
}

async function goTo(ui: Workbench, label: string) {
  await ui.command("Forkpoint: Go To…");
  await ui.answer(label, "Go To");
}

/** Every version of a file that some capture holds. */
async function versionsOf(folder: TestFolder, path: string) {
  const { changes } = await folder.ok.fileHistory({ path });
  const present = changes.filter(({ after }) => after);
  return Promise.all(present.map(({ capture }) => folder.captured(capture.id, path)));
}

test("opening a folder makes no store, and the tree follows the command line", async () => {
  const { ui, folder, untilOn } = await openRepository({ captured: false });
  await ui.pane("Threads").locator(".welcome-view").getByText("Capture Now").waitFor();
  expect(folder.hasStore()).toBe(false);

  expect(await folder.cli(["capture", "-m", "base"])).toMatchObject({ code: 0 });
  await expect.poll(() => ui.rows()).toEqual(["main", "base"]);
  await untilOn("main");
});

test("unsaved typing and the agent's edit both survive", async () => {
  const { ui, folder, model, untilOn } = await openRepository();
  await untilOn("main");
  await typeAtTop(ui, "long.txt", "typed ");
  await ui.untilHeard();
  model.script({ calls: [call("edit_file", { path: "long.txt", old: "line 20", new: "edited" })] }, "Done.");
  await folder.ok.run({ prompt: "Edit the last line" });

  expect(folder.read("long.txt")).toBe(`typed ${lines.replace("line 20", "edited")}`);
  await expect.poll(() => ui.editorText()).toMatch(/typed line 1[^]*edited/);
});

test("goto captures the unsaved text of every window, and Save All does not undo it", async () => {
  const { ui, chat, folder, untilOn, openAnother } = await openRepository();
  await untilOn("main");
  folder.write("doomed.txt", "on disk\n");
  await folder.ok.capture({ label: "later" });
  const other = await openAnother();
  await other.row("later").waitFor();
  await typeAtTop(other, "doomed.txt", "other window ");
  await other.untilHeard();
  await typeAtTop(ui, "a.txt", "this window ");

  await goTo(ui, "base");
  await chat.notice("Your edits were captured first").waitFor();
  for (const window of [ui, other]) await window.command("File: Save All");
  await expect.poll(() => ui.editorText()).not.toContain("this window");

  expect([folder.read("a.txt"), folder.read("doomed.txt")]).toEqual(["first\n", undefined]);
  await chat.button(/^Undo “go to/).click();
  await expect.poll(() => folder.read("doomed.txt")).toBe("other window on disk\n");
  await expect.poll(() => folder.read("a.txt")).toBe("this window first\n");
});

test("text that cannot be saved is captured on the side, and its file is left alone", async () => {
  const { ui, folder, untilOn } = await openRepository();
  await untilOn("main");
  folder.write("a.txt", "this window first\n");
  await folder.ok.capture({ label: "later" });
  await ui.openFile("a.txt");
  await expect.poll(() => ui.editorText()).toContain("this window");
  await typeAtTop(ui, "a.txt", "in conflict ");
  folder.write("a.txt", "changed on disk meanwhile\n");

  await goTo(ui, "base");
  await ui.toast("Left alone: a.txt (has unsaved text in the editor)").waitFor();
  expect(folder.read("a.txt")).toBe("changed on disk meanwhile\n");
  expect(await versionsOf(folder, "a.txt")).toContain("in conflict this window first\n");

  await ui.command("File: Revert File");
  await ui.page.locator(".tab.active.dirty").waitFor({ state: "hidden" });
  await ui.clickInNotifications("counts as your edit", "Restore");
  await expect.poll(() => folder.read("a.txt")).toBe("first\n");
  await folder.ok.goto({ target: "main" });
  await untilOn("main");
});

test("goto asks before many deletions, and offers to install after a lockfile changes", async () => {
  const { ui, folder, untilOn } = await openRepository();
  await untilOn("main");
  folder.write("package-lock.json", "{}\n");
  await folder.ok.capture({ label: "few" });
  for (const name of ["x", "y", "z", "package-lock"]) folder.write(`${name}.json`, "[]\n");
  await folder.ok.capture({ label: "many" });

  await goTo(ui, "few");
  await ui.dialog().getByText("removes 3 files").waitFor();
  expect(folder.read("x.json")).toBe("[]\n");
  await ui.choose("Go There");
  await ui.toast("package-lock.json changed").getByRole("button", { name: "Run npm install" }).waitFor();
  expect(folder.read("x.json")).toBeUndefined();
  await untilOn("main (visiting)");
  await folder.ok.goto({ target: "main" });
  await untilOn("main");
});

test("a host that dies is started again, and the person is told", async () => {
  const { ui, folder, untilOn } = await openRepository();
  await untilOn("main");
  process.kill((await folder.ok.status()).host.pid, "SIGKILL");
  await ui.toast("stopped, and was started again").waitFor();
  await folder.ok.capture({ label: "after the crash" });
  await expect.poll(() => ui.rows()).toContain("after the crash");
});

test("going back across a git move offers the choices, and exact warns until it is left", async () => {
  const { ui, folder, untilOn } = await openRepository();
  await untilOn("main");
  await folder.ok.fork({ name: "old-fork" });
  await folder.ok.goto({ target: "main" });
  folder.git("worktree", "add", "-b", "upstream", "../upstream");
  folder.write("../upstream/teammate.txt", "pulled\n");
  folder.git("-C", "../upstream", "add", ".");
  folder.git("-C", "../upstream", "commit", "-m", "A teammate's work");
  folder.git("merge", "--ff-only", "upstream");

  await goTo(ui, "old-fork");
  await ui.dialog().getByRole("button", { name: "Carry" }).waitFor();
  expect(folder.read("teammate.txt")).toBe("pulled\n");
  await ui.choose("Exact");
  await expect.poll(() => ui.statusText()).toContain("files predate HEAD");
  expect(folder.read("teammate.txt")).toBeUndefined();

  await goTo(ui, "main");
  await untilOn("main");
  expect(folder.read("teammate.txt")).toBe("pulled\n");
});

test("reopening after files were deleted and the branch was switched writes nothing", async () => {
  const editor = await openRepository();
  const { folder } = editor;
  folder.write("teammate.txt", "pulled\n");
  folder.git("add", ".");
  folder.git("commit", "-m", "A teammate's work");
  folder.write("x.json", "[]\n");
  await folder.ok.capture({ label: "before closing" });
  await editor.ui.row("before closing").waitFor();
  const state = () =>
    readdirSync(folder.root)
      .filter((name) => name !== ".git")
      .map((name) => [name, statSync(join(folder.root, name)).mtimeMs]);
  let before: unknown;
  await editor.restart(async () => {
    await folder.stopHost();
    rmSync(join(folder.root, "x.json"));
    folder.git("switch", "-c", "elsewhere", "HEAD~1");
    before = state();
  });
  await expect.poll(() => editor.ui.rows()).toEqual(expect.arrayContaining(["elsewhere", "main"]));
  expect(state()).toEqual(before);
});
