import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { png } from "../support/png.ts";
import { expect, inject, test } from "vitest";
import { scriptedAgents } from "../support/hosted.ts";
import { unixTest } from "../support/platform.ts";
import { openEditor } from "./support/editor.ts";

/** A window without a model, which has the scripted agent as Claude Code and as `other`. */
function openWithAgents(settings = {}) {
  const agent = {
    ...scriptedAgents.claude,
    env: { HOME: mkdtempSync(join(inject("installation").profile.root, "home-")) },
  };
  const agents = { "forkpoint.agents": { claude: agent, other: agent } };
  return openEditor({ settings: { "forkpoint.baseUrl": "", "forkpoint.model": "", ...agents, ...settings } });
}

unixTest(
  "the empty chat offers an agent, whose turns show their calls, ask, and fork with their memory",
  async () => {
    const { chat, folder, ui } = await openWithAgents();
    const { page, button, turn, send, finished } = chat;
    await button("Use Claude Code").click();
    await button("Agent: Claude Code").waitFor();
    expect(folder.hasStore()).toBe(false);
    await send("First\nplan Tidy up\nwrite a.txt b\nask touch asked");
    await page.getByText("Always means: Its allow_always").waitFor();
    await button("Allow").click();
    await finished("First");
    await turn("First")
      .getByRole("button", { name: /^Edit a\.txt/ })
      .click();
    expect(await page.locator(".patch .added").innerText()).toMatch(/^\+b/);
    await page.getByText("[~] Tidy up").waitFor();

    await button("Agent: Claude Code").click();
    await page.getByRole("menuitem", { name: "Model: small" }).click();
    await ui.pick("large");
    await chat.ask("options\nwrite two.txt");
    await page.getByText("Using large in ask.").waitFor();

    await chat.act("plan Tidy up", "Fork from Here");
    await chat.heading("fork-1").waitFor();
    await chat.ask("Third");
    expect(await turn("Third").innerText()).toContain("I remember: First.");
    expect([folder.read("asked"), folder.read("two.txt")]).toEqual(["", undefined]);
  },
);

test("an edit says its verb once, and shows its diff once while it waits for approval", async () => {
  const { chat } = await openWithAgents({ "forkpoint.agent": "claude" });
  await chat.send("vague\npropose b.txt");
  await chat.page.getByRole("region", { name: "Approval" }).getByText("+proposed").waitFor();
  await chat.page.getByRole("button", { name: /^Edit b\.txt/ }).waitFor();
  expect(await chat.page.getByText("+proposed").count()).toBe(1);
  expect((await chat.page.locator(".tool .summary").first().innerText()).trim()).toBe("Edit");
});

test("a prompt takes a slash command and a pasted image, and a fork can go on with another agent", async () => {
  const { chat, ui } = await openWithAgents({ "forkpoint.agent": "claude" });
  const { page, box, turn } = chat;
  await chat.ask("First");
  await box.pressSequentially("/re");
  await page.getByRole("option", { name: /Review the changes/ }).click();
  expect(await box.inputValue()).toBe("/review ");
  await chat.give("paste", png());
  await chat.button(/^Remove Image/).waitFor();
  await chat.ask("Second");
  expect(await turn("Second").innerText()).toMatch(/1 image[^]*image\/png iVBOR/);

  await chat.actFromMenu("Second", "Fork with Another Agent…");
  await ui.pick("other");
  await chat.button("Agent: other").waitFor();
  await chat.ask("Third");
  await page.getByText(/other starts from a briefing/).waitFor();
});

test("what the person saves while the agent works is their own", async () => {
  const { chat, ui, folder } = await openWithAgents({ "forkpoint.agent": "claude" });
  await chat.send("write b.txt\nwait");
  await chat.page.getByText("Waiting.").waitFor();
  await ui.openFile("a.txt");
  await ui.page.keyboard.type("mine ");
  await ui.command("File: Save");
  await chat.page.getByRole("group", { name: "Your edits" }).waitFor();
  await chat.button("Stop").click();
  await chat.finished("write b.txt");
  await folder.ok.revert({ turn: (await folder.ok.conversation()).turns[0].id });
  expect([folder.read("a.txt"), folder.read("b.txt")]).toEqual(["mine a\n", undefined]);
});

test("unsaved text is saved before a hosted agent reads it", async () => {
  const { chat, ui, folder } = await openWithAgents({ "forkpoint.agent": "claude" });
  await ui.openFile("a.txt");
  await ui.page.keyboard.type("unsaved ");
  await expect.poll(() => ui.editorText()).toMatch(/unsaved\sa/);
  await chat.ask("read a.txt");
  const { items } = (await folder.ok.conversation()).turns[0];
  expect(items.find(({ kind }) => kind === "tool").output).toBe("unsaved a\n");
});

test("two agents race from the editor, and are compared", async () => {
  const { ui, folder } = await openWithAgents({ "forkpoint.agent": "claude" });
  const { confinement } = await folder.ok.sandboxes();
  await ui.command("Forkpoint: Try Several Ways…");
  await ui.answer("write won.txt", "Try Several Ways");
  await ui.pick("The last prompt with another agent");
  await ui.quickInput().getByText("Select an Agent").waitFor();
  await ui.pick("other");
  await ui.pick("Run 2 ways");
  if (confinement.name === "none") await ui.choose("Run");
  await ui.clickInNotifications("2 ways tried", "Compare");
  await ui
    .webview("editor")
    .getByRole("row", { name: /^Agent.*Claude Code.*other/ })
    .waitFor();
  expect((await folder.ok.compare()).threads).toMatchObject([
    { files: [{ path: "won.txt" }] },
    { files: [{ path: "won.txt" }] },
  ]);
  expect(folder.read("won.txt")).toBeUndefined();
});

test("a missing agent keeps the prompt, and its installation is offered with the command", async () => {
  const { chat, ui } = await openWithAgents({ "forkpoint.agent": "opencode" });
  await chat.send("Hello");
  await chat.page.getByText("opencode cannot be started").waitFor();
  await chat.button("Install…").click();
  await ui
    .dialog()
    .getByText(/npm install --prefix .* opencode-ai@/)
    .waitFor();
  await ui.choose("Cancel");
  expect(await chat.prompts()).toEqual(["Hello"]);
});
