import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Workbench } from "../../scripts/editor/workbench.ts";
import { call } from "../support/model.ts";
import { useEditor } from "./support/editor.ts";

const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");
const editor = useEditor({
  files: { "long.txt": lines, "a.txt": "first\n" },
  settings: { "forkpoint.confirmDeletions": 3, "files.hotExit": "off" },
  prepare(folder) {
    folder.git("init", "-b", "trunk");
    folder.git("add", ".");
    folder.git("commit", "-m", "Begin");
  },
});
const { folder } = editor;

async function typeAtTop(ui: Workbench, path: string, text: string) {
  await ui.openFile(path);
  await ui.goToLine(1);
  await ui.page.keyboard.insertText(text);
  await ui.page.locator(".tab.active.dirty").waitFor();
}

async function goTo(label: string) {
  await editor.ui.command("Forkpoint: Go To…");
  await editor.ui.answer(label, "Go To");
}

/** Every version of a file that some capture holds. */
async function versionsOf(path: string) {
  const { changes } = await folder.ok.fileHistory({ path });
  const present = changes.filter(({ after }) => after);
  return Promise.all(present.map(({ capture }) => folder.captured(capture.id, path)));
}

test("opening a folder makes no store, and the tree follows the command line", async () => {
  const { ui } = editor;
  await ui.pane("Threads").locator(".welcome-view").getByText("Capture Now").waitFor();
  expect(folder.hasStore()).toBe(false);

  expect(await folder.cli(["capture", "-m", "base"])).toMatchObject({ code: 0 });
  await expect.poll(() => ui.rows()).toEqual(["main", "base"]);
  await editor.untilOn("main");
});

test("unsaved typing and the agent's edit both survive", async () => {
  await typeAtTop(editor.ui, "long.txt", "typed ");
  await editor.ui.untilHeard();
  editor.model.script(
    { calls: [call("edit_file", { path: "long.txt", old: "line 20", new: "edited" })] },
    "Done.",
  );
  await folder.ok.run({ prompt: "Edit the last line" });

  expect(folder.read("long.txt")).toBe(`typed ${lines.replace("line 20", "edited")}`);
  await expect.poll(() => editor.ui.editorText()).toMatch(/typed line 1[^]*edited/);
});

test("goto captures the unsaved text of every window, and Save All does not undo it", async () => {
  folder.write("doomed.txt", "on disk\n");
  await folder.ok.capture({ label: "later" });
  const other = await editor.openAnother();
  await other.row("later").waitFor();
  await typeAtTop(other, "doomed.txt", "other window ");
  await other.untilHeard();
  await typeAtTop(editor.ui, "a.txt", "this window ");

  await goTo("base");
  await editor.ui.toast("Your edits were captured first").waitFor();
  for (const ui of [editor.ui, other]) await ui.command("File: Save All");
  await expect.poll(() => editor.ui.editorText()).not.toContain("this window");

  expect([folder.read("a.txt"), folder.read("doomed.txt")]).toEqual(["first\n", undefined]);
  await editor.ui.clickInNotifications("Your edits", /^Undo “go to/);
  await expect.poll(() => folder.read("doomed.txt")).toBe("other window on disk\n");
  await expect.poll(() => folder.read("a.txt")).toBe("this window first\n");
});

test("text that cannot be saved is captured on the side, and its file is left alone", async () => {
  const { ui } = editor;
  await expect.poll(() => ui.editorText()).toContain("this window");
  await typeAtTop(ui, "a.txt", "in conflict ");
  folder.write("a.txt", "changed on disk meanwhile\n");

  await goTo("base");
  await ui.toast("Left alone: a.txt (has unsaved text in the editor)").waitFor();
  expect(folder.read("a.txt")).toBe("changed on disk meanwhile\n");
  expect(await versionsOf("a.txt")).toContain("in conflict this window first\n");

  await ui.command("File: Revert File");
  await ui.page.locator(".tab.active.dirty").waitFor({ state: "hidden" });
  await ui.clickInNotifications("counts as your edit", "Restore");
  await expect.poll(() => folder.read("a.txt")).toBe("first\n");
  await folder.ok.goto({ target: "main" });
  await editor.untilOn("main");
  await ui.clearToasts();
});

test("goto asks before many deletions, and offers to install after a lockfile changes", async () => {
  const { ui } = editor;
  folder.write("package-lock.json", "{}\n");
  await folder.ok.capture({ label: "few" });
  for (const name of ["x", "y", "z", "package-lock"]) folder.write(`${name}.json`, "[]\n");
  await folder.ok.capture({ label: "many" });

  await goTo("few");
  await ui.dialog().getByText("removes 3 files").waitFor();
  expect(folder.read("x.json")).toBe("[]\n");
  await ui.choose("Go There");
  await ui.toast("package-lock.json changed").getByRole("button", { name: "Run npm install" }).waitFor();
  expect(folder.read("x.json")).toBeUndefined();
  await editor.untilOn("main (visiting)");
  await folder.ok.goto({ target: "main" });
  await editor.untilOn("main");
  await ui.clearToasts();
});

test("a host that dies is started again, and the person is told", async () => {
  const { ui } = editor;
  process.kill((await folder.ok.status()).host.pid, "SIGKILL");
  await ui.toast("stopped, and was started again").waitFor();
  await folder.ok.capture({ label: "after the crash" });
  await expect.poll(() => ui.rows()).toContain("after the crash");
  await ui.clearToasts();
});

test("going back across a git move offers the choices, and exact warns until it is left", async () => {
  const { ui } = editor;
  await folder.ok.fork({ name: "old-fork" });
  await folder.ok.goto({ target: "main" });
  folder.git("worktree", "add", "-b", "upstream", "../upstream");
  folder.write("../upstream/teammate.txt", "pulled\n");
  folder.git("-C", "../upstream", "add", ".");
  folder.git("-C", "../upstream", "commit", "-m", "A teammate's work");
  folder.git("merge", "--ff-only", "upstream");

  await goTo("old-fork");
  await ui.dialog().getByRole("button", { name: "Carry" }).waitFor();
  expect(folder.read("teammate.txt")).toBe("pulled\n");
  await ui.choose("Exact");
  await expect.poll(() => ui.statusText()).toContain("files predate HEAD");
  expect(folder.read("teammate.txt")).toBeUndefined();

  await goTo("main");
  await editor.untilOn("main");
  expect(folder.read("teammate.txt")).toBe("pulled\n");
});

test("reopening after files were deleted and the branch was switched writes nothing", async () => {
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
