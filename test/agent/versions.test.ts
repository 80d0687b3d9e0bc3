import { expect, test } from "vitest";
import { forEditor } from "../../server/protocol/advice.ts";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure } from "../support/project.ts";

async function withTurns(count: number) {
  const p = await withModel();
  let serial = 0;
  p.model.otherwise(({ messages }) =>
    messages.at(-1)?.role === "user" ? write(`${++serial}.txt`, "text") : "Done.",
  );
  for (let turn = 1; turn <= count; turn++) await p.ok.run({ prompt: `Turn ${turn}` });
  const arrow = async (turn: number, step: number) => {
    const { threads, index } = (await p.ok.conversation()).turns[turn - 1].alternatives;
    await p.ok.goto({ target: threads[index + step] });
  };
  return { ...p, arrow };
}

test("a rewound thread with hand edits stays listed, and the arrows lead back to it", async () => {
  const p = await withTurns(2);
  const { name } = await p.ok.rewind();
  await p.change({ "mine.txt": "mine" });
  await p.ok.goto({ target: "main" });
  expect((await p.ok.threads()).map((thread) => thread.name)).toContain(name);
  await p.arrow(2, 1);
  expect(p.read("mine.txt")).toBe("mine");
});

test("one version back and forth again returns to the later work on that version", async () => {
  const p = await withTurns(2);
  for (let again = 0; again < 2; again++) await p.ok.regenerate();
  await p.ok.run({ prompt: "Turn 3" });
  await p.ok.edit({ prompt: "Turn 3, edited" });
  await p.ok.run({ prompt: "Turn 4" });
  const [files, { thread }] = [p.files(), await p.ok.status()];
  await p.arrow(2, -1);
  await p.arrow(2, 1);
  expect([p.files(), (await p.ok.status()).thread]).toEqual([files, thread]);
});

test("one version back and forth again returns to a fork of that version", async () => {
  const p = await withTurns(1);
  await p.ok.regenerate();
  await p.ok.run({ prompt: "Turn 2" });
  const { name } = await p.ok.fork({ from: "@1" });
  await p.arrow(1, -1);
  await p.arrow(1, 1);
  expect((await p.ok.status()).thread).toBe(name);
});

test("a turn under its own thread is seen from there, though an empty fork ends at it", async () => {
  const p = await withTurns(2);
  const { base } = await p.ok.fork({ from: "@1" });
  expect(await p.ok.conversation({ target: base, parent: "main" })).toMatchObject({
    name: "main",
    earlier: true,
  });
  expect(await p.ok.goto({ target: base, parent: "main" })).toMatchObject({ thread: "main", visiting: true });
});

test("a reopened thread keeps the reason that it was dropped for", async () => {
  const p = await withTurns(1);
  await p.ok.drop({ thread: "main", reason: "Walrus" });
  await p.ok.reopen({ thread: "main" });
  expect(await p.ok.searchHistory({ query: "walrus" })).toMatchObject([
    { thread: { status: "active", formerReason: "Walrus" } },
  ]);
});

test("a shipped fork follows today's knowledge", async () => {
  const p = await withTurns(1);
  p.write({ "policy.md": "Refunds take a week." });
  await p.ok.addKnowledge({ path: "policy.md" });
  const { name } = await p.ok.fork();
  await p.ok.ship({ thread: name });
  p.write({ "policy.md": "Refunds take a day." });
  await p.ok.run({ prompt: "Go on" });
  expect((await p.ok.searchKnowledge({ query: "refunds" }))[0].text).toContain("a day");
});

test("a step's history row leads to its turn, and a file of another thread has a history", async () => {
  const p = await withTurns(1);
  const { capture } = await p.ok.run({ prompt: "Turn 2" });
  await p.ok.fork({ from: "@1" });
  expect((await p.ok.fileHistory({ path: "2.txt" })).changes).toMatchObject([
    { capture: { kind: "step" }, turnEnd: capture },
  ]);
});

test("the editor is given no advice for a terminal", async () => {
  const p = await withTurns(0);
  for (const refused of [
    p.workspace.goto({ target: "nowhere" }),
    p.workspace.editNote({ note: "a", text: "" }),
  ])
    expect(forEditor(await failure(refused)).hint).toBe("");
  expect(forEditor({ message: "", hint: "Finish it first. Or use `--git exact`." }).hint).toBe(
    "Finish it first.",
  );
});
