import { expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { TestFolder, openEditor } from "./support/editor.ts";

/** A workspace whose first root has a history but no running host, and whose second has neither. */
async function openTwoRoots(settings?: Record<string, unknown>) {
  const second = new TestFolder({ "b.txt": "b\n" }, "second");
  await second.connect();
  const editor = await openEditor({
    settings,
    async prepare(folder) {
      await folder.ok.capture({ label: "in the first root" });
      await folder.stopHost();
      folder.write(
        "../project.code-workspace",
        JSON.stringify({ folders: [{ path: folder.root }, { path: second.root }] }),
      );
      return `${folder.root}.code-workspace`;
    },
  });
  return { ...editor, second };
}

test("nothing runs in an untrusted workspace, until it is trusted", async () => {
  const { ui, folder } = await openTwoRoots({
    "security.workspace.trust.enabled": true,
    "security.workspace.trust.startupPrompt": "never",
  });
  await ui.pane("Threads").getByText("Forkpoint runs nothing in Restricted Mode").waitFor();
  await ui.command("Forkpoint: Capture Now");
  await ui.toast("Trust this workspace first").getByRole("button", { name: "Manage Trust" }).waitFor();
  expect(await folder.stopHost()).toBe(false);

  await ui.pane("Threads").getByRole("button", { name: "Manage Workspace Trust" }).click();
  await ui.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await ui.page.getByText("You trust this workspace").waitFor();
  // Newer editors show that page above the whole window, where it takes every click.
  const modal = ui.page.locator(".monaco-modal-editor-block");
  if (await modal.isVisible()) await modal.getByRole("button", { name: /^Close/ }).click();
  await modal.waitFor({ state: "hidden" });
  await expect.poll(() => ui.rows()).toEqual(["project", "main", "in the first root", "second"]);
});

test("each root has its own store and its own section", async () => {
  const { ui, chat, folder, second } = await openTwoRoots();
  await ui.row("in the first root").waitFor();
  expect(second.hasStore()).toBe(false);
  await ui.openFile("b.txt");
  await chat.heading("What shall we try in second?").waitFor();
  await ui.command("Forkpoint: Capture with a Label…");
  await ui.answer("in the second root", "Capture");
  await ui.clickAction(ui.row("in the second root"), "Fork from Here");

  await expect.poll(() => ui.statusText()).toMatch(/second: (?!main)/);
  expect(await second.ok.threads()).toHaveLength(2);
  expect(await folder.ok.threads()).toHaveLength(1);
});

test("a draft, its attachments and a waiting prompt stay with their root", async () => {
  const { ui, chat, model, second } = await openTwoRoots();
  await second.ok.capture();
  const show = async (file: string, root: RegExp) => {
    await ui.openFile(file);
    await chat.page.getByRole("heading", { name: root }).waitFor();
  };
  await show("a.txt", /^project/);
  await ui.command("Forkpoint: Add to Chat");
  await chat.button("Remove a.txt").waitFor();
  await chat.box.fill("About a");

  await show("b.txt", /^second/);
  expect([await chat.box.inputValue(), await chat.button("Remove a.txt").count()]).toEqual(["", 0]);
  const answer = gate();
  model.script({ text: "Slow.", hold: answer.opened });
  await chat.send("Take your time");
  await chat.turn("Take your time").waitFor();
  await chat.send("And then this");
  await expect.poll(() => chat.box.inputValue()).toBe("");

  await show("a.txt", /^project/);
  expect([await chat.box.inputValue(), await chat.button("Remove a.txt").count()]).toEqual(["About a", 1]);
  answer.open();
  await show("b.txt", /^second/);
  await chat.finished("Slow.");
  expect(await chat.box.inputValue()).toBe("And then this");
  expect(model.requests.map(({ prompt }) => prompt)).toEqual(["Take your time"]);
});
