import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, inject, test } from "vitest";
import { startModel } from "../support/model.ts";
import { chatOf } from "./support/chat.ts";
import { useEditor } from "./support/editor.ts";

const provider = await startModel();
const editor = useEditor({
  files: { "a.txt": "a\n" },
  settings: { "forkpoint.baseUrl": "", "forkpoint.model": "" },
});

afterAll(() => provider.close());

async function chooseEndpoint(url: string, key: string) {
  await editor.ui.pick("Another endpoint");
  await editor.ui.answer(url, "The base URL");
  await editor.ui.answer(key, "The API key");
}

test("the empty Threads view leads to the tour", async () => {
  const { ui } = editor;
  await ui.pane("Threads").getByText("take the tour").click();
  const firstStep = ui.page.getByText("Capture the folder").first();
  await firstStep.waitFor();
  // At first the tour can be in a tab with the title of the editor's own, which is then replaced.
  await expect.poll(() => ui.tabs()).toEqual([expect.stringMatching(/^Welcome$|Forkpoint/)]);
  await firstStep.waitFor();
});

test("a wrong key is explained, and nothing is saved", async () => {
  const { ui } = editor;
  await chatOf(ui)
    .button(/Set Up a Model/i)
    .click();
  await chooseEndpoint(provider.url, "sk-wrong-0123456789");
  await ui.dialog().getByText(/key/i).first().waitFor();
  await ui.choose("Cancel");
  expect(
    await chatOf(ui)
      .button(/Set Up a Model/i)
      .isVisible(),
  ).toBe(true);
});

test("a model is set up from its endpoint's list, and its key is written nowhere in the clear", async () => {
  const { ui } = editor;
  provider.otherwise("Hello.");
  await ui.command("Forkpoint: Set Up a Model…");
  await chooseEndpoint(provider.url, "sk-mistyped-0123456789");
  await ui.choose("Try Another Key");
  await ui.answer(provider.key, "The API key");
  await ui.pick("other");
  await ui.toast("The connection works").waitFor();
  await chatOf(ui)
    .button(/^Model: other/)
    .waitFor();

  await chatOf(ui).ask("Say hello");
  expect(provider.requests.at(-1)).toMatchObject({ prompt: "Say hello", body: { model: "other" } });
  const { root } = inject("installation").profile;
  const holders = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => existsSync(path) && readFileSync(path).includes(provider.key));
  expect(holders).toEqual([]);
});

test("another model on a pinned thread is offered as a fork", async () => {
  const { ui } = editor;
  await ui.command("Forkpoint: Select Model…");
  await ui.pick("scripted");
  await ui.choose("Fork with scripted");
  await editor.untilOn("fork-1");
  await chatOf(ui).heading("fork-1").waitFor();
  await chatOf(ui).ask("And again");
  expect(provider.requests.at(-1)?.body.model).toBe("scripted");
});

test("another endpoint never gets the key, and older threads keep their own", async () => {
  const { ui, model: second } = editor;
  second.otherwise("From the second.");
  await ui.command("Forkpoint: Set Up a Model…");
  await chooseEndpoint(second.url, "");
  await ui.pick("scripted");
  await ui.toast("New threads use scripted").waitFor();

  await chatOf(ui).ask("Still pinned");
  expect(provider.requests.at(-1)?.prompt).toBe("Still pinned");
  await ui.command("Forkpoint: New Thread");
  await expect.poll(() => chatOf(ui).prompts()).toEqual([]);
  await chatOf(ui).ask("A new task");
  expect(second.requests.at(-1)?.prompt).toBe("A new task");
  expect(JSON.stringify(second.requests.map(({ headers }) => headers))).not.toContain(provider.key);
});

test("the tour ticks the steps that were done, by whichever command", async () => {
  const { ui } = editor;
  await ui.command("Forkpoint: Take the Tour");
  const ticked = ui.page.locator(".getting-started-step:has(.complete) .step-title");
  // A desktop editor keeps the ticks of the other files' windows too.
  await expect
    .poll(() => ticked.allInnerTexts())
    .toEqual(expect.arrayContaining(["Choose an agent", "Fork, and come back"]));
});
