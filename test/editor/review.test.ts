import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../../scripts/bundle.ts";
import type { Workbench } from "../../scripts/editor/workbench.ts";
import { folderForTest } from "../support/disk.ts";
import { call, write } from "../support/model.ts";
import { linuxTest } from "../support/platform.ts";
import { captureOnce, openEditor } from "./support/editor.ts";

const shop = (tax: string, total: string) =>
  `export function tax(price) {\n  return ${tax};\n}\n\nexport function total(price) {\n  return ${total};\n}\n`;
const files = { "shop.js": shop("price * 0.2", "price + tax(price)"), "words.txt": "one\ntwo\nthree\n" };
const changed = {
  "shop.js": shop("price * 0.25", "Math.round(price + tax(price))"),
  "words.txt": "one\nthree\n",
  "new.txt": "new\n",
};
const check = "! grep BUG words.txt";

/** The agent reads what it is about to replace, and then writes it. */
function changing(model, contents: Record<string, string>) {
  const entries = Object.entries(contents);
  model.script(
    { calls: entries.map(([path]) => call("read_file", { path })) },
    { calls: entries.map(([path, content]) => call("write_file", { path, content })) },
    "Done.",
  );
}

const lenses = (ui: Workbench, text: string | RegExp) =>
  ui.page.locator(".codelens-decoration a:visible", { hasText: text });
const marks = (ui: Workbench) => lenses(ui, /Keep$/).count();

async function press(ui: Workbench, key: string) {
  await ui.page.keyboard.press("Control+Alt+k");
  await ui.page.keyboard.press(key);
}

async function look(ui: Workbench, name: string) {
  await ui.page.screenshot({ path: join(projectRoot, "test-results", `${name}.png`) });
}

linuxTest.each(["Light", "Dark"])(
  "in %s, one hunk is kept, one is undone with a reason, and a failure five turns back is found",
  async (theme) => {
    const { ui, chat, folder, model } = await openEditor({
      files,
      settings: { "workbench.colorTheme": `Default ${theme} Modern` },
      async prepare(folder) {
        await captureOnce(folder);
        await folder.ok.addNote({
          path: "shop.js",
          line: 2,
          kind: "constraint",
          text: "The rate is set by law",
        });
      },
    });
    changing(model, changed);
    await chat.ask("Round the total");
    await chat.turn("Round the total").getByText("which has a constraint: The rate is set by law").waitFor();
    await chat.button("4 hunks in 3 files").click();
    await chat.button("shop.js, 2 hunks").click();
    await lenses(ui, /Constraint: The rate is set by law/).waitFor();
    await ui.page.locator(".view-line", { hasText: "Math.round" }).getByText("round").hover();
    await ui.page.locator(".monaco-hover:visible", { hasText: "return price + tax(price);" }).waitFor();
    await look(ui, `review-${theme}`);

    await ui.page.mouse.move(0, 0);
    await ui.page.keyboard.press("Escape");
    await lenses(ui, /Keep$/).last().click();
    await expect.poll(() => marks(ui)).toBe(1);
    await lenses(ui, "Undo with Reason").click();
    await ui.answer("Never touch the rate", "Undo with Reason");
    await expect
      .poll(() => folder.read("shop.js"))
      .toBe(shop("price * 0.2", "Math.round(price + tax(price))"));
    await chat.button("2 hunks in 2 files").waitFor();

    changing(model, { "words.txt": "ONE\nthree\nBUG\n" });
    await chat.ask("Shout a little");
    expect(JSON.stringify(model.requests.at(-1).messages)).toContain("Never touch the rate");
    for (let turn = 1; turn <= 5; turn++) {
      model.script(write(`${turn}.txt`, "fine\n"), "Done.");
      await folder.ok.run({ prompt: `Add file ${turn}` });
    }
    await ui.command("Forkpoint: Find the Turn That Broke It…");
    await ui.answer(check, "Check Command");
    const answer = ui.toast("Shout a little");
    await answer.waitFor();
    await expect.poll(() => ui.editorText()).toContain("+BUG");
    await look(ui, `bisect-${theme}`);
    await answer.getByRole("button", { name: "Undo That Hunk" }).click();
    await expect.poll(() => folder.read("words.txt")).toBe("ONE\nthree\n");
  },
);

test("marks follow typing and outlast a reload, and keys go through the hunks of all files", async () => {
  const editor = await openEditor({ files, prepare: captureOnce });
  const { folder, model } = editor;
  changing(model, changed);
  await editor.chat.ask("Work");
  await editor.restart();
  const { ui, chat } = editor;
  await ui.openFile("shop.js");
  await expect.poll(() => marks(ui)).toBe(2);
  await ui.page.keyboard.type("mine;\n");
  await ui.goToLine(3);
  await ui.page.keyboard.press("End");
  await ui.page.keyboard.type(" // also mine");
  await expect.poll(() => marks(ui)).toBe(1);

  await press(ui, "ArrowDown");
  await ui.page.getByText("Hunk 2 of 3").waitFor();
  await press(ui, "u");
  await expect
    .poll(() => folder.read("shop.js"))
    .toBe(`mine;\n${shop("price * 0.25", "price + tax(price)").replace("25;", "25; // also mine")}`);
  await expect.poll(() => ui.editorText()).toContain("three");
  await lenses(ui, "−1").click();
  await ui.page.locator(".monaco-diff-editor").getByText("two").first().waitFor();
  await look(ui, "review-diff");
  await ui.command("Forkpoint: Keep All Hunks in File");
  await chat.button("1 hunk in 1 file").waitFor();
  await chat.button("Undo All").click();
  await expect.poll(() => folder.read("new.txt")).toBeUndefined();
  expect(folder.read("words.txt")).toBe("one\nthree\n");
  await chat.page.getByRole("region", { name: "Pending changes" }).waitFor({ state: "hidden" });
});

test("a file is reverted from its row and from its diff, through the merge editor if an edit is in the way", async () => {
  const { ui, chat, folder, model } = await openEditor({ files, prepare: captureOnce });
  changing(model, changed);
  await chat.ask("Work");
  await ui.expand(ui.row("Work"));
  await ui.clickAction(ui.row("new.txt"), "Revert");
  await expect.poll(() => folder.read("new.txt")).toBeUndefined();
  expect(folder.read("shop.js")).toBe(changed["shop.js"]);

  folder.write("shop.js", shop("price * 0.3", "Math.round(price + tax(price))"));
  await ui.clearToasts();
  await ui.select(ui.row("shop.js"));
  await ui.page.locator('.editor-actions a[aria-label^="Revert These Changes"]').click();
  await ui.choose("Merge by Hand");
  await ui.page.locator(".merge-editor").getByText("Reverted").first().waitFor();
  await look(ui, "revert-merge");
  expect(folder.read("words.txt")).toBe(changed["words.txt"]);
});

linuxTest(
  "a workspace's standing check runs once it is allowed, and a failure goes to the agent",
  async () => {
    const { ui, chat, folder, model } = await openEditor({
      files: { ...files, ".vscode/settings.json": JSON.stringify({ "forkpoint.check": check }) },
      prepare: captureOnce,
    });
    await ui.toast(check).waitFor();
    changing(model, { "a.txt": "a\n" });
    await chat.ask("Before it is allowed");
    expect([(await folder.ok.status()).checking, (await folder.ok.show()).check]).toEqual([[], undefined]);
    await ui.clickInNotifications(check, "Allow");
    await ui.untilHeard();

    changing(model, { "b.txt": "b\n" });
    await chat.ask("Harmless");
    await chat.turn("Harmless").getByRole("button", { name: "Check passed" }).waitFor();
    changing(model, { "words.txt": "a BUG\n" });
    await chat.ask("Harmful");
    await chat.act("Harmful", "Check failed");
    await expect.poll(() => ui.editorText()).toContain("a BUG");
    await ui.row("Harmful").getByText("check failed").waitFor();
    await chat.act("Harmful", "Ask the agent to fix it");
    await expect.poll(() => chat.box.inputValue()).toMatch(/fails.*a BUG/s);
    await look(ui, "standing-check");
  },
);

test("a deleted file is undone by key from its diff, which then closes", async () => {
  const { ui, chat, folder, model } = await openEditor({ files, prepare: captureOnce });
  model.script({ calls: [call("delete_file", { path: "words.txt" })] }, "Done.");
  await chat.ask("Tidy up");
  await chat.button("1 hunk in 1 file").click();
  await chat.button("words.txt, 1 hunk").click();
  await ui.page.locator(".monaco-diff-editor").getByText("three").first().waitFor();
  await ui.page.locator('.editor-actions a[aria-label^="Keep All Hunks in File"]').waitFor();
  await press(ui, "u");
  await expect.poll(() => folder.read("words.txt")).toBe(files["words.txt"]);
  await expect.poll(() => ui.tabs()).toEqual([]);
});

test("nothing asks for a review, and keys go back and keep a hunk, a file and all", async () => {
  const { ui, chat, folder, model } = await openEditor({ files, prepare: captureOnce });
  const pending = async () => (await folder.ok.review()).hunks.map(({ path, line }) => `${path}:${line}`);
  changing(model, changed);
  await chat.ask("Work");
  await chat.button("4 hunks in 3 files").waitFor();
  expect([await ui.tabs(), await ui.toast(/./).count()]).toEqual([[], 0]);

  await ui.openFile("words.txt");
  await press(ui, "ArrowUp");
  await ui.page.getByText("Hunk 3 of 4").waitFor();
  await press(ui, "y");
  await expect.poll(pending).toEqual(["new.txt:1", "shop.js:2", "words.txt:2"]);
  await expect.poll(() => ui.editorText()).toContain("three");
  await press(ui, "Shift+y");
  await expect.poll(pending).toEqual(["new.txt:1", "shop.js:2"]);
  await press(ui, "a");
  await expect.poll(pending).toEqual([]);
  expect(Object.keys(changed).map((path) => folder.read(path))).toEqual(Object.values(changed));
});

linuxTest(
  "without confinement one's own standing check asks first, and a bisection is cancelled, handed on and forked from",
  async () => {
    const held = `while [ -e "$(cat gate)" ]; do sleep 0.1; done; ${check}`;
    const gate = join(folderForTest(), "closed");
    const { ui, chat, folder, model, untilOn } = await openEditor({
      files: { ...files, gate },
      settings: { "forkpoint.check": held },
      async prepare(folder) {
        await folder.connect({ FORKPOINT_BWRAP: join(folder.root, "missing") });
        await captureOnce(folder);
      },
    });
    await ui.toast("Nothing confines it here").waitFor();
    await ui.clickInNotifications("Nothing confines it here", "Allow");
    await ui.untilHeard();
    writeFileSync(gate, "");
    changing(model, { "words.txt": "a BUG\n" });
    await chat.ask("Harmful");
    await chat.turn("Harmful").getByText("Check running").waitFor();
    await ui.row("Harmful").getByText("check running").first().waitFor();
    rmSync(gate);

    const bisect = async () => {
      await chat.act("Harmful", "Find the turn…");
      await ui.answer(held, "Check Command");
    };
    await chat.turn("Harmful").getByRole("button", { name: "Check failed" }).waitFor();
    writeFileSync(gate, "");
    await bisect();
    await ui
      .toast(/run 1 of about/)
      .getByRole("button", { name: "Cancel" })
      .click();
    await expect.poll(async () => (await folder.ok.status()).checking).toEqual([]);
    rmSync(gate);

    await bisect();
    await ui.toast("It broke in a turn").getByRole("button", { name: "Ask the Agent to Fix It" }).click();
    await expect.poll(() => chat.box.inputValue()).toMatch(/The cause is in this change.*\+a BUG/s);
    await bisect();
    await ui.toast("It broke in a turn").getByRole("button", { name: "Fork from Before" }).click();
    await untilOn("fork-1");
    expect(folder.read("words.txt")).toBe(files["words.txt"]);
  },
);
