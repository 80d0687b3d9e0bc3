import { expect, test } from "vitest";
import type { Workbench } from "../../scripts/editor/workbench.ts";
import { gate } from "../support/gate.ts";
import { command, write } from "../support/model.ts";
import { linuxTest } from "../support/platform.ts";
import { captureOnce, openEditor } from "./support/editor.ts";
import { hostileText, markupIn } from "./support/hostile.ts";

const source = (way: string) => `export function session() {\n  return "${way}";\n}\n`;
const check = `node -e "process.exit(+!require('fs').readFileSync('auth.js', 'utf8').includes('cookies'))"`;

/** The comparison or the graph, in its tab. */
function tabOf(ui: Workbench) {
  const tab = ui.webview("editor");
  const list = tab.getByRole("listbox", { name: "Captures" });
  return {
    tab,
    list,
    button: (name: string) => tab.getByRole("button", { name, exact: true }),
    capture: (name: RegExp) => list.getByRole("option", { name }),
    titles: () => list.locator(".title").allInnerTexts(),
  };
}

/** Elsewhere there may be no confinement, and then a check asks first. */
linuxTest(
  "three forks run while the person edits; they are compared, one is shipped, and a loser is found by its reason",
  async () => {
    const { ui, chat, folder, model } = await openEditor({
      files: { "auth.js": source("none"), "todo.txt": "" },
    });
    const { tab, button } = tabOf(ui);
    const thinking = gate();
    model.otherwise(({ prompt, results }) =>
      results.length > 0
        ? `It uses **${prompt}**.\n\n${hostileText}`
        : { ...write("auth.js", source(prompt)), hold: thinking.opened },
    );
    await ui.command("Forkpoint: Try Several Ways");
    await ui.answer("tokens", "The first way");
    for (const way of ["cookies", "headers"]) {
      await ui.pick("Another prompt");
      await ui.answer(way, "What should the agent do?");
    }
    await ui.pick("Check command");
    await ui.answer(check, "It runs on each thread's files");
    await ui.pick("Run 3 ways");
    await expect.poll(() => model.requests.length).toBe(3);

    await ui.openFile("todo.txt");
    await ui.page.keyboard.type("typed meanwhile");
    await ui.command("File: Save");
    await expect.poll(() => folder.read("todo.txt")).toBe("typed meanwhile");
    thinking.open();
    await ui.toast("3 ways tried").getByRole("button", { name: "Compare" }).click();

    const cells = (title: string | RegExp) =>
      tab
        .getByRole("row")
        .filter({ has: tab.getByRole("rowheader", { name: title }) })
        .getByRole("cell")
        .allInnerTexts();
    const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
    await expect.poll(() => cells("Check")).toEqual(matching(/Failed/, /Passed/, /Failed/));
    expect(await cells("Conversation")).toEqual(matching(/^tokens\s+It uses tokens/, /^cookies/, /^headers/));
    expect(await cells("Files")).toEqual(Array(3).fill("1 file +1 −1"));
    expect(await cells(/^session/)).toEqual(matching(/modified/, /modified/, /modified/));
    expect(await cells("Tokens")).toEqual(matching(/ in · /, / in · /, / in · /));
    expect(await markupIn(tab)).toEqual([]);
    expect(folder.read("auth.js")).toBe(source("none"));

    await tab.getByRole("combobox", { name: "Diff to" }).selectOption("headers");
    await button("Open Diff").click();
    await expect.poll(() => ui.editorText()).toContain('"headers"');
    await ui.page.locator(".tab", { hasText: "Compare" }).click();

    await button("More Actions for tokens").click();
    await tab.getByRole("menuitem", { name: "Drop…" }).click();
    await ui.answer("They cannot be revoked", "Drop tokens");
    await tab.getByRole("columnheader", { name: "tokens" }).getByText("abandoned").waitFor();
    await tab.getByRole("columnheader", { name: "cookies" }).getByRole("button", { name: "Ship" }).click();
    await ui.choose("Ship with My Edits");
    await ui.choose("Ship and Drop");
    await tab.getByRole("columnheader", { name: "cookies" }).getByText("shipped").waitFor();
    expect(folder.read("auth.js")).toBe(source("cookies"));
    expect(folder.read("todo.txt")).toBe("typed meanwhile");

    await button("Restore auth.js from headers").click();
    await expect.poll(() => folder.read("auth.js")).toBe(source("headers"));
    await folder.ok.undo();

    await ui.command("Forkpoint: Search History");
    await ui.type("revoked");
    await ui.pick("tokens");
    await chat.page.getByText("Dropped: They cannot be revoked").waitFor();
    expect([await chat.prompts(), folder.read("auth.js")]).toEqual([["tokens"], source("cookies")]);
  },
);

test("the graph shows a capture's prompt and files, filters, compares two, and forks or goes from one", async () => {
  const { ui, folder, model } = await openEditor();
  const { tab, list, button, capture, titles } = tabOf(ui);
  model.script(
    write("pay.js", "card"),
    "Done.",
    write("tax.js", "vat"),
    "Done.",
    write("pay.js", "cash"),
    "Done.",
  );
  await folder.ok.newThread({ name: "payments" });
  const card = await folder.ok.run({ prompt: `Pay by card\n${hostileText}` });
  await folder.ok.run({ prompt: "Pay the tax" });
  await folder.ok.fork({ from: card.capture, name: "<b>cash</b>" });
  await folder.ok.run({ prompt: "Pay in cash" });
  await folder.ok.capture({ label: "Pay day" });
  await folder.ok.drop({ thread: "payments", reason: "No cards" });
  await ui.command("Forkpoint: Show Thread Graph");
  await tab.locator(".captures:focus").waitFor();
  await tab.getByRole("textbox", { name: "Filter by text" }).fill("pay");
  await expect.poll(titles).toEqual(["Pay day", "Pay in cash", "Pay the tax", "Pay by card"]);
  await capture(/^Pay day.*tip of <b>cash<\/b> \(active\) · the folder is here · You/).waitFor();
  await capture(/^Pay the tax.*tip of payments \(abandoned\)/).waitFor();

  await button("Abandoned").click();
  await expect.poll(titles).toEqual(["Pay day", "Pay in cash", "Pay by card"]);
  await button("Abandoned").click();
  await tab.getByRole("combobox", { name: "Filter by author" }).selectOption("You");
  await expect.poll(titles).toEqual(["Pay day"]);
  await tab.getByRole("combobox", { name: "Filter by author" }).selectOption("Any author");
  await button("File…").click();
  await ui.type("pay");
  await ui.pick("pay.js");
  await expect.poll(titles).toEqual(["Pay in cash", "Pay by card"]);
  await button("Stop Filtering by File").click();

  await capture(/^Pay the tax/).click();
  await capture(/^Pay in cash/).click({ modifiers: ["ControlOrMeta"] });
  const files = () =>
    tab.getByRole("region", { name: "Changed files" }).locator("li .clipped").allInnerTexts();
  await expect.poll(files).toEqual(["pay.js", "tax.js"]);
  await button("Compare Threads").click();
  await expect.poll(() => ui.tabs()).toContain("Compare: payments, <b>cash</b>");
  await ui.page.locator(".tab", { hasText: "Thread Graph" }).click();

  await capture(/^Pay the tax/).click({ button: "right" });
  await tab.getByRole("menuitem", { name: "Select for Compare" }).click();
  await tab.getByRole("textbox", { name: "Filter by text" }).fill("in cash");
  await capture(/^Pay in cash/).click();
  await expect.poll(files).toEqual(["pay.js", "tax.js"]);
  await list.press("Enter");
  await ui.page.locator(".multiDiffEditor").getByText("vat").first().waitFor();
  await ui.page.locator(".tab", { hasText: "Thread Graph" }).click();
  await tab.getByRole("textbox", { name: "Filter by text" }).fill("pay");
  await list.press("Escape");

  await capture(/^Pay the tax/).click();
  await list.press("ArrowDown");
  await expect.poll(files).toEqual(["pay.js"]);
  expect(await tab.locator(".details .label").innerText()).toBe(`Pay by card\n${hostileText}`);
  expect(await markupIn(tab)).toEqual([]);
  await button("Go Here").click();
  await capture(/^Pay by card.*the folder is here/).waitFor();
  expect([folder.read("pay.js"), folder.read("tax.js")]).toEqual(["card", undefined]);

  await capture(/^Pay the tax/).click({ button: "right" });
  await tab.getByRole("menuitem", { name: "Fork from Here" }).click();
  await capture(/^Pay the tax.*\(active\) · the folder is here/).waitFor();
  expect(folder.read("tax.js")).toBe("vat");
});

test("the graph draws only the rows in view, and follows new captures", async () => {
  const { ui, folder } = await openEditor({ prepare: captureOnce });
  const { tab, list, capture, titles } = tabOf(ui);
  await ui.command("Forkpoint: Show Thread Graph");
  await tab.locator(".captures:focus").waitFor();
  await tab.getByRole("textbox", { name: "Filter by text" }).fill("mark");
  for (let number = 1; number <= 120; number++) await folder.ok.capture({ label: `Mark ${number}` });
  await capture(/^Mark 120 /).waitFor();
  expect((await titles()).length).toBeLessThan(80);
  await list.press("End");
  await capture(/^Mark 1 /)
    .and(list.locator("[aria-selected=true]"))
    .waitFor();
  await expect.poll(titles).not.toContain("Mark 120");
});

linuxTest(
  "the tree and the comparison say that a way waits for approval, or was stopped in its check",
  async () => {
    const { ui, folder, model } = await openEditor({ prepare: captureOnce });
    model.otherwise(({ prompt }) =>
      prompt === "Install" ? { calls: [command("true", { network: true })] } : "Done.",
    );
    await ui.command("Forkpoint: Try Several Ways");
    await ui.answer("Install", "The first way");
    await ui.pick("Another prompt");
    await ui.answer("Rest", "What should the agent do?");
    await ui.pick("Check command");
    await ui.answer("sleep 600", "It runs on each thread's files");
    await ui.pick("Run 2 ways");
    await expect
      .poll(async () => (await folder.ok.attempts()).map(({ state }) => state))
      .toEqual(["running", "checking"]);
    await folder.ok.stopAttempt({ thread: "try-1.2" });
    await ui.command("Forkpoint: Compare Threads");
    await ui.quickInput().getByRole("button", { name: "OK" }).click();
    const headings = tabOf(ui).tab.getByRole("columnheader");
    const words = { Install: "waiting for approval", Rest: "stopped in its check" };
    for (const [name, state] of Object.entries(words)) {
      await expect.poll(() => ui.row(name).innerText()).toContain(state);
      await expect.poll(() => headings.filter({ hasText: name }).innerText()).toContain(state);
    }
    await folder.ok.stopAttempt({ thread: "try-1.1" });
  },
);

test("a file is restored from another thread's row, and an edit that clashes with a shipped fork is shown", async () => {
  const { ui, folder } = await openEditor({
    async prepare(folder) {
      await captureOnce(folder);
      await folder.ok.fork({ name: "way" });
      folder.write("a.txt", "way\n");
      folder.write("b.txt", "b\n");
      await folder.ok.capture({ label: "Its work" });
      await folder.ok.goto({ target: "main" });
    },
  });
  await ui.expand(ui.row("way"));
  await ui.expand(ui.row("Its work"));
  await ui.clickMenu(ui.row("b.txt"), "Restore Files");
  await expect.poll(() => folder.read("b.txt")).toBe("b\n");
  expect(folder.read("a.txt")).toBe("a\n");

  folder.write("a.txt", "mine\n");
  await ui.command("Forkpoint: Ship Thread…");
  await ui.pick("way");
  await ui.choose("Ship with My Edits");
  await ui.toast("Both sides changed a.txt").getByRole("button", { name: "Open a.txt" }).click();
  await expect.poll(() => ui.editorText()).toMatch(/way.*=======.*mine/s);
});
