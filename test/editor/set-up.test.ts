import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import type { Workbench } from "../../scripts/editor/workbench.ts";
import { call, startModel } from "../support/model.ts";
import { openEditor } from "./support/editor.ts";

/** Passes the connection check. */
const answering =
  (text: string) =>
  ({ prompt, results }) =>
    prompt.includes("confirm") && results.length === 0 ? { calls: [call("confirm", { word: "OK" })] } : text;

/** A window with no model chosen, and a provider that wants a key. */
async function openWithoutModel() {
  const provider = await startModel();
  onTestFinished(() => provider.close());
  provider.otherwise(answering("Hello."));
  return {
    ...(await openEditor({ settings: { "forkpoint.baseUrl": "", "forkpoint.model": "" } })),
    provider,
  };
}

/** Goes on to set up the provider's model `other`, and to pin the thread to it by a first turn. */
async function openPinned() {
  const editor = await openWithoutModel();
  const { ui, chat, provider } = editor;
  await ui.command("Forkpoint: Set Up a Model…");
  await chooseEndpoint(ui, provider.url, provider.key);
  await ui.pick("other");
  await chat.button(/^Model: other/).waitFor();
  await chat.ask("Say hello");
  return editor;
}

async function chooseEndpoint(ui: Workbench, url: string, key: string) {
  await ui.pick("Another endpoint");
  await ui.answer(url, "The base URL");
  await ui.answer(key, "The API key");
}

test("the empty Threads view leads to the tour", async () => {
  const { ui } = await openWithoutModel();
  await ui.pane("Threads").getByText("take the tour").click();
  const firstStep = ui.page.getByText("Run a turn").first();
  await firstStep.waitFor();
  // At first the tour can be in a tab with the title of the editor's own, which is then replaced.
  await expect.poll(() => ui.tabs()).toEqual([expect.stringMatching(/^Welcome$|Forkpoint/)]);
  await firstStep.waitFor();
});

test("a wrong key is explained, and nothing is saved", async () => {
  const { ui, chat, provider } = await openWithoutModel();
  await chat.button(/Set Up a Model/i).click();
  await chooseEndpoint(ui, provider.url, "sk-wrong-0123456789");
  await ui.dialog().getByText(/key/i).first().waitFor();
  await ui.choose("Cancel");
  expect(await chat.button(/Set Up a Model/i).isVisible()).toBe(true);
});

test("a model is set up from its endpoint's list, and its key is written nowhere in the clear", async () => {
  const { ui, chat, provider } = await openWithoutModel();
  await ui.command("Forkpoint: Set Up a Model…");
  await chooseEndpoint(ui, provider.url, "sk-mistyped-0123456789");
  await ui.choose("Try Another Key");
  await ui.answer(provider.key, "The API key");
  await ui.pick("other");
  await ui.toast("and called a tool").waitFor();
  await chat.button(/^Model: other/).waitFor();

  await chat.ask("Say hello");
  expect(provider.requests.at(-1)).toMatchObject({ prompt: "Say hello", body: { model: "other" } });
  const { root } = inject("installation").profile;
  const holders = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => existsSync(path) && readFileSync(path).includes(provider.key));
  expect(holders).toEqual([]);
});

test("another model on a pinned thread is offered as a fork", async () => {
  const { ui, chat, provider, untilOn } = await openPinned();
  await ui.command("Forkpoint: Select Model…");
  await ui.pick("scripted");
  await ui.choose("Fork with scripted");
  await untilOn("fork-1");
  await chat.heading("fork-1").waitFor();
  await chat.ask("And again");
  expect(provider.requests.at(-1)?.body.model).toBe("scripted");
});

test("another endpoint never gets the key, and older threads keep their own", async () => {
  const { ui, chat, provider, model: second } = await openPinned();
  second.otherwise(answering("From the second."));
  await ui.command("Forkpoint: Set Up a Model…");
  await chooseEndpoint(ui, second.url, "");
  await ui.pick("scripted");
  await ui.toast("New threads use scripted").waitFor();

  await chat.ask("Still pinned");
  expect(provider.requests.at(-1)?.prompt).toBe("Still pinned");
  await ui.command("Forkpoint: New Thread");
  await expect.poll(() => chat.prompts()).toEqual([]);
  await chat.ask("A new task");
  expect(second.requests.at(-1)?.prompt).toBe("A new task");
  expect(JSON.stringify(second.requests.map(({ headers }) => headers))).not.toContain(provider.key);
});

test("a prompt that holds the key is answered like any other, without the key", async () => {
  const { chat, provider } = await openPinned();
  await chat.send(`Is ${provider.key} right?`);
  await chat.finished("right?");
  expect(await chat.prompts()).toHaveLength(2);
  await chat.ask("And the next");
  expect((await chat.prompts()).join()).not.toContain(provider.key);
});

test("the tour ticks the steps that were done, by whichever command", async () => {
  const { ui, untilOn } = await openPinned();
  await ui.command("Forkpoint: Select Model…");
  await ui.pick("scripted");
  await ui.choose("Fork with scripted");
  await untilOn("fork-1");
  await ui.command("Forkpoint: Take the Tour");
  const ticked = ui.page.locator(".getting-started-step:has(.complete) .step-title");
  await expect
    .poll(() => ticked.allInnerTexts())
    .toEqual(expect.arrayContaining(["Run a turn", "Fork, and come back"]));
});

test("a model that calls no tool is kept only if the person insists", async () => {
  const { ui, chat, provider } = await openWithoutModel();
  provider.otherwise("I cannot.");
  await ui.command("Forkpoint: Set Up a Model…");
  await chooseEndpoint(ui, provider.url, provider.key);
  await ui.pick("other");
  expect(await ui.dialog().innerText()).toMatch(/did not call the tool/);
  await ui.choose("Use It Anyway");
  await chat.button(/^Model: other/).waitFor();
});
