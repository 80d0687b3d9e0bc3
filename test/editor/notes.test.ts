import { expect, test } from "vitest";
import type { Workbench } from "../../scripts/editor/workbench.ts";
import { call, type ScriptedModel } from "../support/model.ts";
import { openEditor, type TestFolder } from "./support/editor.ts";

const body = `(left, right):
    difference = len(left) ^ len(right)
    for a, b in zip(left, right):
        difference |= a ^ b
    return difference == 0
`;
const greet = `def greet(name):\n    return "Hello, " + name\n`;
const files = { "auth.py": `${greet}\n\ndef same_token${body}` };
const movePrompt = "Move the comparison into its own module";

/** Has the agent rename `same_token` and move it to another file. */
async function moveFunction(folder: TestFolder, model: ScriptedModel) {
  model.script(
    { calls: [call("read_file", { path: "auth.py" })] },
    {
      calls: [
        call("write_file", { path: "auth.py", content: greet }),
        call("write_file", { path: "crypto.py", content: `import hmac\n\n\ndef secure_equals${body}` }),
      ],
    },
    "Moved it.",
  );
  await folder.ok.run({ prompt: movePrompt });
}

/** A window that shows `auth.py` on `main`, with a note on `same_token`. On `fork-1` the function has moved. */
async function openWithNote() {
  const editor = await openEditor({
    files,
    async prepare(folder, model) {
      await folder.ok.addNote({ path: "auth.py", line: 7, text: "Must stay **constant-time**" });
      await folder.ok.fork({});
      await moveFunction(folder, model);
      await folder.ok.goto({ target: "main" });
    },
  });
  await editor.ui.openFile("auth.py");
  await expect.poll(() => notedLine(editor.ui)).toBe("def same_token(left, right):");
  return editor;
}

const lens = (ui: Workbench) =>
  ui.page.locator(".editor-group-container.active .codelens-decoration a:visible");
const comment = (ui: Workbench) => ui.page.locator(".review-widget .comment-body:visible");

/** The text of the line that has the note's mark in the gutter. */
function notedLine(ui: Workbench) {
  return ui.page.evaluate(() => {
    const top = (element: Element | null) => element?.getBoundingClientRect().top;
    const mark = top(
      document.querySelector(".editor-group-container.active .comment-range-glyph.comment-thread"),
    );
    const line = [...document.querySelectorAll(".editor-group-container.active .view-line")].find(
      (each) => top(each) === mark,
    );
    return line?.textContent?.replaceAll("\u00a0", " ");
  });
}

/** Holds back the timer by which the editor would size a newly unfolded tree, so that its rows must come sooner. */
async function withholdLateLayout(ui: Workbench) {
  await ui.page.evaluate(() => {
    const real = window.setTimeout;
    window.setTimeout = (run, delay, ...rest) => real(run, delay === 2000 ? 600_000 : delay, ...rest);
  });
}

test("a note follows its function through a rename and a move, on each thread alone", async () => {
  const { ui, folder, model, untilOn } = await openEditor({ files });
  await ui.openFile("auth.py");
  await ui.goToLine(7);
  await ui.command("Forkpoint: Add Note…");
  await ui.answer(
    "Must stay **constant-time** [run](command:workbench.action.closeActiveEditor)",
    "Add Note",
  );
  await expect.poll(() => notedLine(ui)).toBe("def same_token(left, right):");

  await ui.command("Forkpoint: Fork from Here");
  await untilOn("fork-1");
  await moveFunction(folder, model);
  await expect.poll(() => notedLine(ui)).toBeUndefined();
  await ui.openFile("crypto.py");
  await expect.poll(() => notedLine(ui)).toBe("def secure_equals(left, right):");

  await lens(ui).filter({ hasText: "Must stay" }).click();
  await comment(ui).locator("strong", { hasText: "constant-time" }).waitFor();
  expect(await comment(ui).locator("a").count()).toBe(0);

  await ui.row(movePrompt).first().waitFor();
  await ui.clickAction(ui.row("main"), "Go To");
  await expect.poll(() => ui.tabs()).toEqual(["auth.py"]);
  await expect.poll(() => notedLine(ui)).toBe("def same_token(left, right):");
  expect(folder.read("crypto.py")).toBeUndefined();
});

test("a note stays on its function while one replaces the whole text, or types above it", async () => {
  const { ui } = await openWithNote();
  await ui.goToLine(1);
  await ui.page.keyboard.press("ControlOrMeta+A");
  await ui.page.keyboard.press("Delete");
  await ui.page.keyboard.insertText("A = 1\nB = 2\n\n\ndef same_token(left, right): pass\n");
  await expect.poll(() => notedLine(ui)).toBe("def same_token(left, right): pass");

  await ui.goToLine(1);
  await ui.page.keyboard.insertText("import os\n\n\n");
  await expect.poll(() => ui.editorText()).toContain("import os");
  await expect.poll(() => notedLine(ui)).toBe("def same_token(left, right): pass");
  await ui.command("File: Revert File");
  await expect.poll(() => notedLine(ui)).toBe("def same_token(left, right):");
});

test("lenses go and come back as the setting changes", async () => {
  const { ui, folder } = await openWithNote();
  await lens(ui).waitFor();
  for (const shown of [false, true]) {
    folder.write(".vscode/settings.json", JSON.stringify({ "forkpoint.codeLens": shown }));
    await expect.poll(() => lens(ui).count()).toBe(Number(shown));
  }
});

test("the Notes view shows where a note sits on each thread, and a note is edited in place", async () => {
  const { ui, folder } = await openWithNote();
  await withholdLateLayout(ui);
  await ui.command("Forkpoint: Focus on Notes View");
  const note = ui.pane("Notes").getByRole("treeitem", { name: /Must stay/ });
  await ui.expand(note);
  await ui.pane("Notes").getByText("secure_equals · crypto.py:4").waitFor();
  await ui.pane("Notes").getByText("same_token · auth.py:5").waitFor();

  await ui.clickAction(note, "Edit Note");
  await ui.page.locator(".review-widget .edit-textarea .monaco-editor").click();
  await ui.page.keyboard.press("ControlOrMeta+A");
  await ui.page.keyboard.press("Delete");
  await ui.page.locator(".review-widget").getByRole("button", { name: "Save" }).click();
  await ui.toast("A note needs some text").waitFor();
  await ui.page.locator(".review-widget .edit-textarea .monaco-editor").click();
  await ui.page.keyboard.insertText("No early return");
  await ui.page.locator(".review-widget").getByRole("button", { name: "Save" }).click();
  await expect.poll(async () => (await folder.ok.notes())[0].text).toBe("No early return");
  await comment(ui).getByText("No early return").waitFor();
});

test("an open note that was clicked leaves the keyboard to the code, and a closed one stays closed", async () => {
  const { ui, folder } = await openWithNote();
  const [{ id }] = await folder.ok.notes();
  await lens(ui).click();
  await comment(ui).click();
  await ui.page.locator(".editor-group-container.active .view-line").first().click();
  await ui.page.keyboard.press("End");
  await folder.ok.editNote({ note: id, text: "No early exit" });
  await comment(ui).getByText("No early exit").waitFor();
  await ui.page.keyboard.type("  # typed");
  await ui.page.locator(".view-line", { hasText: /#\styped/ }).waitFor();
  await ui.command("File: Revert File");

  await ui.page
    .locator(".review-widget")
    .getByRole("button", { name: /^Collapse/ })
    .click();
  await comment(ui).waitFor({ state: "hidden" });
  // The extension hears of the collapse a moment later, and before any command that follows it.
  await ui.command("Forkpoint: Add Note…");
  await ui.page.locator(".quick-input-title", { hasText: "Rationale on" }).waitFor();
  await ui.page.keyboard.press("Escape");
  await folder.ok.editNote({ note: id, text: "No early return" });
  await lens(ui).filter({ hasText: "No early return" }).waitFor();
  await expect.poll(() => notedLine(ui)).toBe("def same_token(left, right):");
  expect(await comment(ui).count()).toBe(0);
});

test("Code History gives the turn behind a line and a symbol, with its diff and a fork", async () => {
  const { ui, folder, untilOn } = await openWithNote();
  await ui.goToLine(7);
  await withholdLateLayout(ui);
  await ui.command("Forkpoint: Symbol History");
  await ui.row("same_token", "Code History").waitFor();
  expect((await ui.rows("Code History")).slice(0, 2)).toEqual(["Line 7", "same_token"]);
  await ui.select(ui.row(movePrompt, "Code History"));
  await ui.page.locator(".monaco-diff-editor").getByText("secure_equals").first().waitFor();

  await ui.clickAction(ui.row(movePrompt, "Code History"), "Fork from Here");
  await untilOn("fork-2");
  expect(folder.read("crypto.py")).toContain("secure_equals");
  await ui.command("Forkpoint: Go to Note…");
  await ui.pick("secure_equals");
  await comment(ui).waitFor();
  await ui.goToLine(1);
  await ui.command("Forkpoint: Why Is This Line Here?");
  await expect
    .poll(() => ui.rows("Code History"))
    .toEqual(["Line 1", movePrompt, "By Forkpoint (scripted)", "crypto.py"]);
});

test("shipping asks about the parent's later work, and about a note that both sides changed", async () => {
  const { ui, chat, folder, untilOn } = await openWithNote();
  const [{ id }] = await folder.ok.notes();
  await folder.ok.fork({ from: "main", name: "winner" });
  await untilOn("winner");
  await folder.ok.editNote({ note: id, text: "The fork's words" });
  await folder.ok.goto({ target: "main" });
  await untilOn("main");
  await folder.ok.editNote({ note: id, text: "The parent's words" });
  folder.write("later.txt", "not on the fork\n");

  await ui.command("Forkpoint: Ship Thread…");
  await ui.pick("winner");
  await ui.dialog().getByText("Your edits to later.txt").waitFor();
  await ui.choose("Ship Without");
  await ui.choose("Ship Only");
  await ui.pick("Both texts");
  await chat.notice("Shipped. Dropped: main").waitFor();
  expect((await folder.ok.notes())[0].text).toMatch(/^(?=[^]*fork's words)(?=[^]*parent's words)/);
});

test("an orphaned note comes to the top, and is attached again", async () => {
  const { ui } = await openEditor({
    files,
    async prepare(folder) {
      await folder.ok.addNote({ path: "auth.py", line: 7, text: "Must stay **constant-time**" });
      folder.write("auth.py", greet);
      await folder.ok.capture();
    },
  });
  await ui.openFile("auth.py");
  await expect.poll(() => ui.editorText()).not.toContain("same_token");
  await ui.goToLine(1);
  await ui.command("Forkpoint: Focus on Notes View");
  await expect.poll(async () => (await ui.rows("Notes"))[0]).toBe("Needs attention");

  await ui.clickAction(
    ui
      .pane("Notes")
      .getByRole("treeitem", { name: /orphaned/ })
      .first(),
    "Re-attach Note",
  );
  await ui.pick("The symbol at the cursor");
  await expect.poll(() => notedLine(ui)).toBe("def greet(name):");
});

test("a note that may be on other code asks to be checked", async () => {
  const { ui } = await openEditor({
    files: { "a.toml": "timeout = 30\n" },
    async prepare(folder) {
      await folder.ok.addNote({ path: "a.toml", line: 1, text: "The proxy gives up at 35" });
      folder.write("a.toml", "timeout_seconds = 30\n");
      await folder.ok.capture();
    },
  });
  await ui.openFile("a.toml");
  await ui.command("Forkpoint: Focus on Notes View");
  await expect.poll(async () => (await ui.rows("Notes"))[0]).toBe("Needs attention");
  await ui
    .pane("Notes")
    .getByRole("treeitem", { name: /check that it still applies/ })
    .click();
  await ui.page
    .locator(".review-widget")
    .getByText(/check that it still applies/)
    .waitFor();
});

test("the input box names the selected lines, and an orphan of several lines can be edited", async () => {
  const { ui, folder } = await openEditor({ files: { "a.conf": "listen 80;\ngzip on;\nsendfile on;\n" } });
  await ui.openFile("a.conf");
  await ui.goToLine(2);
  for (const key of ["Shift+ArrowDown", "Shift+End"]) await ui.page.keyboard.press(key);
  await ui.command("Forkpoint: Add Note…");
  await ui.answer("Both or neither", "Rationale on a.conf:2-3");
  await expect.poll(() => folder.ok.notes()).toMatchObject([{ line: 2, endLine: 3 }]);

  await folder.ok.editNote({ note: (await folder.ok.notes())[0].id, text: "One\nTwo" });
  folder.write("a.conf", "listen 80;\n");
  await folder.ok.capture();
  await ui.command("Forkpoint: Edit Note");
  await ui.pick("One");
  await ui.page.locator(".review-widget .edit-textarea .monaco-editor").click();
  await ui.page.keyboard.press("ControlOrMeta+End");
  await ui.page.keyboard.insertText(" more");
  await ui.page.locator(".review-widget").getByRole("button", { name: "Save" }).click();
  await expect.poll(async () => (await folder.ok.notes())[0].text).toBe("One\nTwo more");
});

test("another thread's text of a shared note can be adopted, and a saved rename shows in all rows", async () => {
  const { ui, folder } = await openWithNote();
  const [{ id, text }] = await folder.ok.notes();
  await folder.ok.fork({ name: "other" });
  await folder.ok.editNote({ note: id, text: "Said otherwise" });
  await folder.ok.goto({ target: "main" });
  folder.write("auth.py", `\n\n${folder.read("auth.py")?.replaceAll("same_token", "equal")}`);
  await ui.command("Forkpoint: Focus on Notes View");
  const rows = ui.pane("Notes").locator(".monaco-list-row");
  await ui.expand(rows.filter({ hasText: text.slice(0, 8) }));
  await ui.pane("Notes").getByText("equal · auth.py:7").waitFor();
  await ui.clickAction(rows.filter({ hasText: 'reads "Said otherwise"' }), "Adopt Note");
  await expect.poll(async () => (await folder.ok.notes())[0].text).toBe("Said otherwise");
});
