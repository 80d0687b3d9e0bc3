import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formats } from "../agents/events.ts";
import { gate } from "../support/gate.ts";
import { call, write } from "../support/model.ts";
import { openEditor } from "./support/editor.ts";
import { hostileText, markupIn } from "./support/hostile.ts";

const files = { "greet.js": "hello\n", "src/notes.md": "one\ntwo\nthree\n" };

/** A window whose chat shows a new thread of this name. */
async function openThread(name: string) {
  const editor = await openEditor({
    files,
    async prepare(folder) {
      await folder.ok.capture();
      await folder.ok.newThread({ name });
    },
  });
  await editor.chat.heading(name).waitFor();
  return editor;
}

test("Enter sends, the answer streams in as Markdown, and a prompt typed meanwhile follows it", async () => {
  const { ui, chat, folder, model } = await openEditor({ files });
  const { page, box, turn, finished } = chat;
  const { opened, open } = gate();
  const text = "I made it **shout**:\n\n- in `greet.js`\n\n```js\nconsole.log('HELLO');\n```";
  model.script(write("shout.js", "HELLO\n"), { text, hold: opened }, "You are welcome.");

  await box.fill("Make it shout");
  await box.press("Shift+Enter");
  await box.pressSequentially("please");
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  expect(await box.inputValue()).toBe("Make it shout\nplease");
  expect(folder.hasStore()).toBe(false);
  await box.press("Enter");

  await turn("Make it shout").locator("pre code .code-string", { hasText: "'HELLO'" }).waitFor();
  expect(await page.locator("article strong").innerText()).toBe("shout");
  expect(await box.inputValue()).toBe("");
  await chat.send("Thanks");
  await page.getByText("Sent when this turn ends.").waitFor();
  open();

  await finished("You are welcome.");
  expect(await chat.prompts()).toEqual(["Make it shout\nplease", "Thanks"]);
  expect(folder.read("shout.js")).toBe("HELLO\n");
  const tokens = /\S+ in · \S+ cached( \(\d+%\))? · \S+ out/;
  expect(await turn("Make it shout").locator("footer").innerText()).toMatch(tokens);
  expect(await page.locator("header").innerText()).toMatch(tokens);
  await chat.act("Make it shout", "1 file changed");
  await expect.poll(() => ui.tabs()).toContainEqual(expect.stringMatching(/^shout\.js/));
});

test("a command asks first, also after a reload, shows its output as it runs, and can be stopped", async () => {
  const { ui, chat, model } = await openThread("task");
  const command = `node -e "console.log('tick' + 'tock'); setInterval(() => {}, 1000)"`;
  model.script(
    { calls: [call("run_command", { command: "echo \u202edenied" })] },
    { calls: [call("run_command", { command })] },
  );
  await chat.send("Run the clock");
  await chat.page
    .getByRole("region", { name: "Approval" })
    .getByText("echo \\u{202e}denied")
    .first()
    .waitFor();
  await chat.box.fill("a draft");
  await chat.button("Deny").click();
  await chat.page.getByRole("region", { name: "Approval" }).getByText("setInterval").first().waitFor();

  await ui.reload();
  await ui.showSideBar();
  await chat.button("Allow").click();
  await chat.turn("Run the clock").getByText("ticktock").waitFor();
  expect(await chat.box.inputValue()).toBe("a draft");

  await chat.button("Stop").click();
  await chat.finished("Stopped.");
  expect(await chat.turn("Run the clock").locator(".tool .tag").allInnerTexts()).toEqual([
    "refused",
    "cancelled",
  ]);
});

test("the chat stays at its end when a question goes and a long answer comes", async () => {
  const { chat, model } = await openThread("task");
  const lines = Array.from({ length: 40 }, (_, at) => `- line ${at}`).join("\n");
  model.script({ calls: [call("run_command", { command: "echo quick" })] }, `${lines}\n\nThe end.`);
  await chat.send("Answer at length");
  await chat.button("Allow").click();
  await chat.finished("The end.");
  const scroller = chat.page.getByRole("region", { name: "Conversation" });
  const hidden = () => scroller.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  await expect.poll(hidden).toBeLessThan(2);
});

test("a failed turn gives its cause and Retry, and a prompt that cannot start returns to the box", async () => {
  const { ui, chat, folder, model } = await openThread("task");
  const { page, box, button, send, finished } = chat;
  model.script({ status: 401, error: { message: "That key is wrong." } }, "Now it works.");
  await send("Try the key");
  await page.getByRole("alert").getByText("That key is wrong.").waitFor();
  await page.getByRole("alert").getByRole("button", { name: "Set Up a Model" }).waitFor();
  await button("Retry").click();
  await finished("Now it works.");

  folder.write("gone.txt", "soon\n");
  await ui.openFile("gone.txt");
  await ui.command("Forkpoint: Add to Chat");
  await button("Remove gone.txt").waitFor();
  rmSync(join(folder.root, "gone.txt"));
  await send("Read this");
  await page.getByRole("alert").getByText("gone.txt").waitFor();
  await expect.poll(() => box.inputValue()).toBe("Read this");
  await button("Remove gone.txt").click();
});

test("a prompt carries mentioned files and the selection, and Rewind returns all of it", async () => {
  const { ui, chat, model } = await openThread("mentions");
  const { page, box, button, finished, act } = chat;
  await ui.openFile("src/notes.md");
  await ui.goToLine(2);
  await ui.page.keyboard.press("Shift+End");
  model.script("Read.");

  await box.pressSequentially("See @GRE");
  await page.getByRole("option", { name: "greet.js" }).waitFor();
  await box.press("Enter");
  await box.pressSequentially("@sel");
  await page.getByRole("option", { name: /notes\.md:2/ }).click();
  await box.press("Enter");
  await finished("Read.");
  expect(model.requests.at(-1).prompt).toMatch(/^See @greet\.js [^]*hello[^]*notes\.md[^]*two/);
  expect(model.requests.at(-1).prompt).not.toContain("three");

  await act("Read.", "Rewind");
  await button("Remove notes.md:2").click();
  expect(await box.inputValue()).toBe("See @greet.js ");
  await expect.poll(() => chat.prompts()).toEqual([]);
});

test("from the palette, a prompt of several lines keeps them when it is edited", async () => {
  const { ui, chat, model } = await openThread("lines");
  model.script("Both lines read.", "All three read.");
  await chat.send("One line\nand another");
  await chat.finished("Both lines read.");

  await ui.command("Forkpoint: Edit and Resend…");
  const input = ui.quickInput().filter({ hasText: "Edit and Resend on lines" }).locator("input");
  await ui.answer(`${await input.inputValue()} ⏎ and a third`);
  await chat.finished("All three read.");
  expect(model.requests.at(-1)?.prompt).toBe("One line\nand another\nand a third");
});

test("a turn can be edited and regenerated, and the arrows switch files and chat together", async () => {
  const { ui, chat, folder, model } = await openThread("versions");
  const { page, button, ask, act, actFromMenu, finished, turn, prompts } = chat;
  model.script(write("v.txt", "one"), "First.", write("v.txt", "two"), "Second.");
  await ask("Write one");

  folder.write("idea.txt", "mine");
  await act("First.", "Edit and Resend");
  await page.getByRole("textbox", { name: "Edited prompt" }).fill("Write two");
  await button("Resend").click();
  await finished("Second.");
  await ui.toast("Your later edits to idea.txt are not in this version").waitFor();
  await ui.clearToasts();
  model.script(write("v.txt", "three"), "Third.");
  await actFromMenu("Second.", "Regenerate with Another Model…");
  await ui.pick("other");
  await turn("Third.").getByText("3 / 3").waitFor();
  expect([model.requests.at(-1).body.model, folder.read("v.txt")]).toEqual(["other", "three"]);

  await act("Third.", "Previous Version");
  await turn("Second.").getByText("2 / 3").waitFor();
  expect([await prompts(), folder.read("v.txt")]).toEqual([["Write two"], "two"]);
  await act("Second.", "Previous Version");
  await turn("First.").getByText("1 / 3").waitFor();
  expect([await prompts(), folder.read("v.txt")]).toEqual([["Write one"], "one"]);

  model.script("Fourth.");
  await actFromMenu("First.", "Regenerate Chat Only");
  await turn("Fourth.").getByText("4 / 4").waitFor();
  expect(folder.read("v.txt")).toBe("one");
  await folder.ok.addNote({ path: "v.txt", text: "Keep it short" });
  await act("Fourth.", "Rewind");
  await page.getByText("Rewound.").waitFor();
  await ui.toast("Your later changes to notes are not in this version").waitFor();
  await expect.poll(async () => [await chat.box.inputValue(), await prompts()]).toEqual(["Write one", []]);
});

test("looking moves nothing, a visit needs a fork, and a step or one turn's changes can be taken alone", async () => {
  const { ui, chat, folder, model } = await openThread("visits");
  const { page, box, button, ask, actFromMenu, finished, turn, prompts } = chat;
  model.script(write("a.txt", "a"), write("b.txt", "b"), "Both.", write("c.txt", "c"), "Last.");
  await ask("Write a and b");
  await ask("Write c");
  await ui.row("Write c").waitFor();

  await ui.select(ui.row("Write a and b"));
  await page.getByText("Only looking").waitFor();
  expect([await prompts(), folder.read("c.txt")]).toEqual([["Write a and b"], "c"]);
  await button("Back to Current").click();
  await expect.poll(prompts).toEqual(["Write a and b", "Write c"]);
  await actFromMenu("Both.", "Revert This Turn's Changes");
  await expect
    .poll(() => ["a", "b", "c"].map((name) => folder.read(`${name}.txt`)))
    .toEqual([undefined, undefined, "c"]);

  await actFromMenu("Both.", "Go Here");
  await page.getByText("Visiting an earlier capture.").waitFor();
  model.script("Elsewhere.");
  await box.fill("Go another way");
  await button("Fork and Send").click();
  await finished("Elsewhere.");
  expect([await prompts(), folder.read("c.txt")]).toEqual([["Write a and b", "Go another way"], undefined]);

  await turn("Both.").getByRole("button", { name: "Fork from This Step" }).first().click();
  await expect.poll(() => [folder.read("a.txt"), folder.read("b.txt")]).toEqual(["a", undefined]);
});

test("a thread is pinned to its model, and picking another offers a fork", async () => {
  const { ui, chat, model } = await openThread("pinned");
  const { page, button, ask } = chat;
  model.script("One.", "Two.");
  await ask("Who answers?");
  await button(/^Pinned to scripted/).click();
  await page.getByRole("menuitem", { name: "Fork with Another Model…" }).press("Enter");
  await ui.pick("other");
  await ui.choose("Fork");
  await button(/^Model: other/).waitFor();
  await ask("And now?");
  expect([model.requests.at(-1).body.model, await chat.prompts()]).toEqual([
    "other",
    ["Who answers?", "And now?"],
  ]);
});

test("another agent's turns look like ours, say what is mixed, and go on with that agent", async () => {
  const { chat, folder } = await openThread("task");
  const { page, turn, finished, button } = chat;
  const sendHook = (event: object) => folder.cli(["hook", "claude"], JSON.stringify(event));
  const [first, second] = ["one", "two"].map((conversation) =>
    formats.claude({ cwd: folder.root, conversation, turn: conversation }),
  );
  await sendHook(first.prompt("Tidy up"));
  await sendHook(second.prompt("Add a licence"));
  folder.write("LICENSE", "MIT\n");
  await sendHook(second.tool("LICENSE"));
  await page.getByText("Working…").waitFor();
  await sendHook(second.end("It is **added**.")[0]);
  await sendHook(first.end("Tidied.")[0]);
  const threads = await folder.ok.threads();
  await folder.ok.goto({ target: threads.find(({ title }) => title === "Add a licence").id });

  await finished("It is added.");
  expect(await turn("It is added.").locator(".speaker").innerText()).toMatch(/^Claude Code[^]*mixed/);
  await button("Agent: Claude Code").waitFor();
});

test("text from a model, a file name or a prompt stays text", async () => {
  const { ui, chat, model } = await openThread("<b>hostile</b>");
  const { page, ask, turn } = chat;
  const text = `${hostileText}\n\n[docs](https://example.com/ "Click me") and [the code](greet.js#L1)`;
  model.script({ ...write("[x](command:x)&lt;b&gt;.txt", hostileText), reasoning: hostileText }, text);
  await ask(hostileText);
  for (const name of [/^Reasoning/, /^Write/]) await turn("the code").getByRole("button", { name }).click();

  expect(await markupIn(page)).toEqual([]);
  expect(await turn("the code").locator(".markdown").innerText()).toContain("<img src=x onerror=alert(1)>");
  expect(await page.getByRole("link", { name: "docs" }).getAttribute("title")).toBe("https://example.com/");
  await page.getByRole("link", { name: "the code" }).click();
  await expect.poll(() => ui.tabs()).toContain("greet.js");
});

test("a long chat draws its latest turns, and earlier ones as they are scrolled to", async () => {
  const { chat, folder, model } = await openThread("long");
  const { page, finished, prompts } = chat;
  model.otherwise(({ prompt }) => `Answer to ${prompt}.`);
  for (let number = 1; number <= 25; number++) await folder.ok.run({ prompt: `question ${number}` });
  await finished("Answer to question 25.");
  await expect.poll(prompts).toHaveLength(20);
  await page.getByRole("region", { name: "Conversation" }).press("Home");
  await expect.poll(prompts).toHaveLength(25);
});
