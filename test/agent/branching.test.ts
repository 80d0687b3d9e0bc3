import { expect, onTestFinished, test } from "vitest";
import { call, startModel, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure } from "../support/project.ts";

/** Each prompt is written to a.txt. */
async function withTurns(...prompts: string[]) {
  const p = await withModel({ "a.txt": "start" });
  p.model.otherwise(({ prompt, results }) =>
    results.length > 0 ? `Wrote ${prompt}.` : write("a.txt", prompt),
  );
  const turns = [];
  for (const prompt of prompts) turns.push(await p.ok.run({ prompt }));
  const prompted = async () => (await p.ok.conversation()).turns.map(({ prompt }) => prompt);
  return { ...p, turns, prompted };
}

test("a fork's request begins with its parent's bytes, after a restart and in a scratch sandbox too", async () => {
  const p = await withTurns("one", "two", "three");
  const parent = p.model.requests.find(({ prompt }) => prompt === "three");
  const shared = parent.raw.slice(0, parent.raw.lastIndexOf("three"));
  await p.stopHost();
  for (const sandbox of ["workspace", "scratch"]) {
    const { id } = await p.ok.fork({ from: p.turns[1].capture, sandbox });
    await p.ok.run({ prompt: sandbox, thread: id });
    expect(p.last().raw.slice(0, shared.length)).toBe(shared);
  }
  expect(shared).toContain('"prompt_cache_key"');
  expect(p.read("a.txt")).toBe("workspace");
});

test("rewind, edit and regenerate make versions of one turn, which switch files and chat together", async () => {
  const p = await withTurns("one", "two");
  const rewound = await p.ok.rewind();
  expect([rewound.prompt, p.read("a.txt"), await p.prompted()]).toEqual(["two", "one", ["one"]]);
  expect((await p.ok.conversation()).rewound).toMatchObject({ index: 1 });
  await p.ok.run({ prompt: "second version" });
  await p.ok.edit({ prompt: "third version" });
  await p.ok.regenerate({ model: "other" });
  expect(p.last().body.model).toBe("other");
  expect(
    p
      .last()
      .messages.filter(({ role }) => role === "user")
      .map(({ content }) => content),
  ).toEqual(["one", "third version"]);

  const { turns } = await p.ok.conversation();
  expect(turns[0].alternatives).toBeUndefined();
  expect(turns[1].alternatives).toEqual({ threads: expect.objectContaining({ length: 4 }), index: 3 });
  expect(await p.ok.threads()).toHaveLength(2);
  for (const [index, prompt] of ["two", "second version"].entries()) {
    await p.ok.goto({ target: turns[1].alternatives.threads[index] });
    expect([p.read("a.txt"), await p.prompted()]).toEqual([prompt, ["one", prompt]]);
    expect((await p.ok.conversation()).turns[1].alternatives.index).toBe(index);
  }
});

test("a chat-only rewind keeps today's files and tells the model, and undo comes back", async () => {
  const p = await withTurns("one", "two", "three");
  await p.ok.rewind({ turn: p.turns[1].capture.slice(0, 8), chatOnly: true });
  expect([p.read("a.txt"), await p.prompted()]).toEqual(["three", ["one"]]);
  await p.ok.run({ prompt: "four" });
  expect(p.last().raw).toContain("modified: ");
  expect(p.last().results[0]).toMatch(/changed since you last read it/);
  await p.ok.undo();
  expect(await p.prompted()).toEqual(["one", "two", "three"]);
  expect((await failure(p.workspace.rewind({ turn: "nonsense" }))).code).toBe("not_found");
});

test("regenerating a first turn keeps its model, whatever the default is", async () => {
  const p = await withTurns();
  await p.ok.run({ prompt: "one", model: "other" });
  await p.ok.regenerate();
  expect(p.model.requests[2].raw).toBe(p.model.requests[0].raw);
});

test("a thread is pinned once a model has answered on it, and a fork may change all of it", async () => {
  const p = await withTurns("one");
  expect((await failure(p.workspace.run({ prompt: "x", model: "other" }))).code).toBe("config_pinned");
  const changedDefault = await p.open({
    env: { FORKPOINT_MODEL: "other", OPENAI_BASE_URL: `${p.model.url}/` },
  });
  expect((await changedDefault.run({ prompt: "two" })).ok).toBe(true);
  expect(p.last().body.model).toBe("scripted");

  const elsewhere = await startModel({ key: "sk-another-0123456789" });
  onTestFinished(elsewhere.close);
  elsewhere.otherwise("Hello.");
  const moved = await p.open({ env: elsewhere.env });
  const asked = p.model.requests.length;
  expect(await failure(moved.run({ prompt: "x" }))).toMatchObject({
    code: "config_pinned",
    hint: expect.stringMatching(/fork/),
  });
  await p.ok.fork({ model: "other", instructions: "Be terse." });
  expect((await moved.run({ prompt: "three" })).ok).toBe(true);
  expect(p.model.requests).toHaveLength(asked);
  expect(elsewhere.requests[0].body).toMatchObject({
    model: "other",
    prompt_cache_key: p.last().body.prompt_cache_key,
  });
  expect(elsewhere.requests[0].messages[0].content).toMatch(/Be terse.$/);

  await p.ok.newThread();
  await p.ok.run({ prompt: "fresh" });
  expect(p.last().messages.filter(({ role }) => role === "user")).toHaveLength(1);
  expect((await p.ok.conversation({ target: p.turns[0].capture })).turns).toHaveLength(1);
});

test("the agent's fork is attributed, holds every result, and leaves the folder and the turn where they are", async () => {
  const p = await withTurns();
  const forking = [
    call("fork_thread", { name: "idea" }),
    call("write_file", { path: "a.txt", content: "shared" }),
  ];
  p.model.script({ calls: forking }, write("a.txt", "parent"), "Done.");
  expect((await p.ok.run({ prompt: "Fork" })).thread).toBe("main");
  expect((await p.ok.threads()).find(({ name }) => name === "idea")).toMatchObject({
    current: false,
    author: { type: "agent" },
  });
  expect(p.read("a.txt")).toBe("parent");

  await p.ok.goto({ target: "idea" });
  expect(p.read("a.txt")).toBe("shared");
  p.model.script("Here.");
  await p.ok.run({ prompt: "Go on" });
  expect(p.last().results).toEqual([expect.stringContaining('"idea"'), "Replaced a.txt."]);
});

test("an alternative is listed where work went on, and folds once another version is chosen", async () => {
  const p = await withTurns("one");
  const listed = async () => (await p.ok.threads()).map(({ name }) => name).sort();
  await p.ok.regenerate();
  await p.ok.regenerate();
  await p.ok.newThread({ name: "next" });
  expect(await listed()).toEqual(["alternative-2", "main", "next"]);

  await p.ok.goto({ target: "alternative-1" });
  await p.ok.run({ prompt: "two" });
  await p.ok.goto({ target: "main" });
  await p.stopHost();
  expect(await listed()).toEqual(["alternative-1", "main", "next"]);

  await p.ok.regenerate({ thread: "alternative-1" });
  expect(await listed()).toEqual(["alternative-3", "main", "next"]);
  await p.ok.rename({ thread: "alternative-2", name: "kept" });
  expect(await listed()).toEqual(["alternative-3", "kept", "main", "next"]);
});
