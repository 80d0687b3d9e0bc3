import { expect, test } from "vitest";
import { cart, discount, team } from "../sharing/team.ts";
import { write } from "../support/model.ts";
import { captureOnce, openEditor } from "./support/editor.ts";

async function openClone() {
  const t = await team();
  const ada = await t.member("Ada");
  const editor = await openEditor({
    files: {},
    async prepare(folder) {
      folder.git("clone", t.remote, ".");
      folder.git("config", "user.name", "Bob");
      await captureOnce(folder);
    },
  });
  return { ...t, ...editor, ada };
}

test("a teammate's dropped thread is fetched, found, read, and forked after a question", async () => {
  const { ui, chat, folder, ada } = await openClone();
  await ada.ok.fork({ name: "idea" });
  await ada.turn("Add a loyalty discount", { "cart.js": cart + discount, ".vscode/tasks.json": "{}" });
  await ada.ok.drop({ thread: "idea", reason: "Rounding broke the invoices" });
  await ada.ok.share({ thread: "idea", yes: true });

  await ui.command("Forkpoint: Fetch Shared Threads");
  await ui.toast("Fetched 1 thread: Ada/idea").waitFor();
  await expect.poll(() => ui.rows()).toContain("Ada");
  await ui.command("Forkpoint: Search History");
  await ui.quickInput().getByPlaceholder("Prompts, answers").fill("invoices");
  await ui.pick("Ada/idea");
  await expect.poll(() => ui.rows()).toEqual(expect.arrayContaining(["idea", "Add a loyalty discount"]));
  await chat.page.getByText("Add a loyalty discount").first().waitFor();

  await ui.clickAction(ui.row("idea"), "Fork");
  const dialog = ui.page.locator(".monaco-dialog-box");
  await dialog.getByText(".vscode/tasks.json").waitFor();
  expect(folder.read("cart.js")).toBe(cart);
  await dialog.getByRole("button", { name: "Use Them" }).click();
  await expect.poll(() => folder.read("cart.js")).toBe(cart + discount);
});

test("Share Thread shows what will leave before it sends anything, and can be withdrawn", async () => {
  const { ui, folder, model, refs } = await openClone();
  model.script(write("key.js", `const key = "ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}";\n`), "Done.");
  await folder.ok.run({ prompt: "Add the key" });
  await ui.clickMenu(ui.row("main"), "Share Thread…");
  const dialog = ui.page.locator(".monaco-dialog-box");
  await dialog.getByText("github token in key.js").waitFor();
  expect(refs()).toEqual([]);
  await dialog.getByRole("button", { name: "Share Anyway" }).click();
  const withdraw = ui.toast('Shared "main"').getByRole("button", { name: "Withdraw" });
  await withdraw.waitFor();
  expect(refs()).toHaveLength(1);
  await withdraw.click();
  await expect.poll(refs).toEqual([]);

  await ui.clickMenu(ui.row("main"), "Copy Pull Request Description");
  await ui.toast('Copied the description of "Add the key"').waitFor();
  await ui.openFile("cart.js");
  await ui.command("Forkpoint: Why Is This Line Here?");
  await ui.pane("Code History").getByText("By Ada").waitFor();
});

test("going to a fork from before one's own commit asks, and carries its changes", async () => {
  const { ui, folder } = await openClone();
  await folder.ok.fork({ name: "idea" });
  folder.write("idea.txt", "idea\n");
  await folder.ok.goto({ target: "main" });
  folder.write("mine.txt", "mine\n");
  folder.git("add", ".");
  folder.git("commit", "-m", "Mine");
  await ui.clickAction(ui.row("idea"), "Go To");
  await ui.page.locator(".monaco-dialog-box").getByRole("button", { name: /Carry/ }).click();
  await expect.poll(() => folder.git("status", "--short")).toBe("?? idea.txt\n");
});
