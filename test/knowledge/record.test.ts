import { expect, test } from "vitest";
import { call, write } from "../support/model.ts";
import { act, withModel } from "../support/model-project.ts";

const question = "why did we decide against the JWT layer?";

async function work(p, name: string, prompt: string, answer: string) {
  await p.ok.fork({ from: "main", name, sandbox: "scratch" });
  p.model.script(write(`${name}.js`, "code\n"), answer);
  await p.ok.run({ prompt, thread: name });
}

test("a natural question finds the abandoned thread, with its author, reason and diff", async () => {
  const p = await withModel({ "app.js": "one\n" });
  await work(p, "a", "Add JWT authentication", "I added a token layer in front of the routes.");
  await work(p, "b", "Decide why the cache layer is slow", "We decided against the cache, and did it again.");
  await work(p, "c", "Use session cookies", "Sessions are in.");
  await p.ok.drop({ thread: "a", reason: "Tokens cannot be revoked" });
  await p.ok.capture({ label: "Before the migration" });
  await p.stopHost();

  const hits = await p.ok.searchHistory({ query: question });
  expect(hits.map(({ thread }) => thread.name)).toEqual(["a", "b"]);
  expect(hits[0]).toMatchObject({
    thread: { status: "abandoned", reason: "Tokens cannot be revoked", author: { type: "person" } },
    decided: { author: { type: "person" } },
    files: [{ path: "a.js", status: "added" }],
    matches: [{ kind: "prompt", excerpt: "Add JWT authentication" }, { kind: "answer" }],
  });
  const best = async (query: string) => (await p.ok.searchHistory({ query }))[0]?.thread.name;
  expect(await Promise.all(["revoking", "cook", "sesions", "migration", "zebra"].map(best))).toEqual([
    "a",
    "c",
    "c",
    "main",
    undefined,
  ]);
  expect((await p.cli("search", question)).stdout).toMatch(
    /^a {2}started by you .*, abandoned by you .*\n {2}reason: Tokens cannot be revoked\n {2}prompt: Add JWT authentication\n/,
  );

  await p.ok.reopen({ thread: "a" });
  expect(await p.ok.searchHistory({ query: "revoked" })).toMatchObject([
    { thread: { name: "a", status: "active", formerReason: "Tokens cannot be revoked" } },
  ]);
});

test("a person finds the notes of any thread, and an agent only those of its own line", async () => {
  const p = await withModel({ "app.js": "one\n" });
  await p.ok.addNote({ path: "app.js", text: "Billing must stay synchronous" });
  await p.ok.fork({ name: "side" });
  await p.ok.addNote({ path: "app.js", text: "Billing could use a queue" });
  await p.ok.goto({ target: "main" });

  expect(await p.ok.searchHistory({ query: "queues" })).toMatchObject([
    { thread: { name: "side" }, matches: [{ kind: "note" }] },
  ]);
  const [told] = await act(p, "main", [call("search_history", { query: "billing" })]);
  expect(told).toContain("synchronous");
  expect(told).not.toContain("queue");
});

test("a pinned fork's agent sees the record as it was at the fork point", async () => {
  const p = await withModel({ "app.js": "one\n" });
  const ask = async (thread: string, tool = "search_history") =>
    (await act(p, thread, [call(tool, { query: question })]))[0];
  const before = await p.change({});
  await work(p, "tokens", "Add a JWT layer", "Added.");
  const during = await p.change({ "app.js": "two\n" });
  await p.ok.drop({ thread: "tokens", reason: "They cannot be revoked" });
  const forks = {
    before: { from: before },
    during: { from: during },
    now: {},
    today: { from: before, knowledge: "current" },
  };
  for (const [name, how] of Object.entries(forks)) await p.ok.fork({ name, sandbox: "scratch", ...how });
  await work(p, "again", "Try the JWT layer once more", "Added.");

  expect(await ask("before")).not.toContain("tokens");
  const midway = await ask("during");
  expect(midway).toContain('thread "tokens", started by the user, active');
  expect(midway).not.toContain("revoked");
  const now = await ask("now");
  expect(now).toMatch(/abandoned by the user.*Reason: They cannot be revoked.*tokens\.js \(added\)/s);
  expect(now).not.toContain("once more");
  for (const thread of ["today", "main"]) expect(await ask(thread)).toMatch(/^(?=.*revoked)(?=.*once more)/s);
  expect(await ask("main", "search_knowledge")).toMatch(/^(?=.*revoked)(?!.*once more)/s);
});
