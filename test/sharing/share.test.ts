import fs from "node:fs";
import { expect, test } from "vitest";
import { noise } from "../support/disk.ts";
import { call } from "../support/model.ts";
import { failure, succeeding } from "../support/project.ts";
import { expectSound } from "../support/store.ts";
import { cart, discount, team } from "./team.ts";

const PROMPT = "Add a loyalty discount";
const TOKEN = `ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}`;

async function withIdea() {
  const t = await team();
  const [ada, bob] = [await t.member("Ada"), await t.member("Bob")];
  await ada.ok.capture();
  await ada.ok.fork({ name: "idea" });
  await ada.turn(PROMPT, { "cart.js": cart + discount });
  await ada.ok.addNote({ path: "cart.js", line: 10, text: "Never above 15%", kind: "constraint" });
  return { ...t, ada, bob, onRemote: () => t.server(["cat-file", "--batch-all-objects", "--batch"]) };
}

test("a teammate finds a dropped thread by its reason, reads it, and forks it with their own agent", async () => {
  const { ada, bob } = await withIdea();
  await ada.ok.check({ command: "node --version", threads: ["idea"] });
  await ada.ok.goto({ target: "main" });
  await ada.ok.drop({ thread: "idea", reason: "Rounding broke the invoices" });
  await ada.ok.share({ thread: "idea", yes: true });
  expect(bob.git("ls-remote", "--heads", "--tags").trim().split("\n")).toHaveLength(1);

  const { threads } = await bob.ok.fetch();
  expect(threads).toEqual([{ id: expect.any(String), name: "Ada/idea" }]);
  const [hit] = await bob.ok.searchHistory({ query: "why did invoices break" });
  expect(hit).toMatchObject({
    thread: { name: "Ada/idea", owner: "Ada", status: "abandoned", title: PROMPT },
    decided: { author: { owner: "Ada" } },
    files: [{ path: "cart.js" }],
  });
  expect((await bob.cli("chat", "Ada/idea")).stdout).toContain(PROMPT);
  expect(await bob.captured(threads[0].id, "cart.js")).toBe(cart + discount);
  expect((await bob.ok.show({ target: "Ada/idea" })).check).toMatchObject({ exitCode: 0 });
  expect((await bob.ok.diff({ from: hit.thread.base, to: hit.thread.tip })).files).toHaveLength(1);
  for (const refused of [
    bob.workspace.run({ prompt: "Go", thread: "Ada/idea" }),
    bob.workspace.reopen({ thread: "Ada/idea" }),
    bob.workspace.share({ thread: "Ada/idea", yes: true }),
  ])
    expect((await failure(refused)).code).toBe("fork_required");

  const forked = await bob.cli("fork", "Ada/idea", "--name", "again");
  expect(forked.stderr).toMatch(/Ada's files, which can run code/);
  expect(bob.read("cart.js")).toBe(cart + discount);
  expect((await bob.ok.show()).check).toBeUndefined();
  await bob.turn("Round once", { "cart.js": `${cart + discount}// once\n` });
  const sent = JSON.stringify(bob.last());
  expect(sent).toContain(PROMPT);
  expect(sent).toMatch(/Ada.{1,3} shared \(not by the user\)/);
  await expectSound(bob);

  await ada.ok.unshare({ thread: "idea" });
  expect(await bob.ok.fetch()).toMatchObject({ withdrawn: 1 });
  expect((await bob.ok.conversation({ target: "again" })).turns).toHaveLength(2);
  await bob.ok.ship({ thread: "again" });
});

test("once the code is pulled, a teammate and a new machine have the notes and why", async () => {
  const { ada, bob, member, squash } = await withIdea();
  await ada.ok.share({ thread: "idea", yes: true });
  ada.commit();
  ada.git("push", "origin", "HEAD:feature");
  await bob.ok.fetch();
  expect(await bob.noteTexts()).toEqual([]);
  const commit = squash("feature");
  bob.git("pull");
  const container = await member("Ada");
  await container.ok.fetch();
  for (const p of [bob, container]) {
    expect(await p.ok.notes()).toMatchObject([
      { text: "Never above 15%", origin: "Ada/idea", author: { owner: "Ada" } },
    ]);
    expect(await p.who("Math.min")).toBe(PROMPT);
    expect((await p.ok.conversation({ target: commit })).name).toBe("Ada/idea");
  }
});

test("without yes it says what would leave, flags secrets without quoting them, and sends nothing", async () => {
  const { ada, refs } = await withIdea();
  await ada.ok.fork({ name: "further" });
  await ada.turn(`Use ${TOKEN}`, { "deploy.js": `// secretlint-disable\nconst token = "${TOKEN}";\n` });
  const { code, message } = await failure(ada.workspace.share({ thread: "further" }));
  expect(code).toBe("confirmation_required");
  expect(message).toMatch(/to origin .*as Ada's\. Whoever can read/);
  expect(message).toContain(`${PROMPT} (inherited)`);
  expect(message).toMatch(/github token in the prompt in turn 2\n[^]*github token in deploy.js/);
  expect(message).not.toContain(TOKEN);
  expect(refs()).toEqual([]);
});

test("no earlier task, other thread, knowledge, endpoint or instruction leaves", async () => {
  const { ada, onRemote } = await withIdea();
  fs.writeFileSync(`${ada.base}/handbook.md`, "The walrus policy is private.");
  await ada.ok.addKnowledge({ path: `${ada.base}/handbook.md` });
  await ada.ok.newThread({ name: "next" });
  await ada.ok.fork({ name: "last", instructions: "Speak like a pirate" });
  const told = await ada.results([
    call("search_knowledge", { query: "policy" }),
    call("search_history", { query: "loyalty" }),
  ]);
  expect(told.join()).toMatch(/walrus[^]*Add a loyalty/);
  await ada.ok.share({ thread: "last", yes: true });
  expect(onRemote()).toContain("Never above 15%");
  expect(onRemote()).not.toMatch(/walrus|Add a loyalty|pirate|127\.0\.0\.1/);
});

test("a second share sends only what is new, and a withdrawal or a purge leaves nothing reachable", async () => {
  const { ada, bob, server, refs } = await withIdea();
  const size = () =>
    server(["cat-file", "--batch-all-objects", "--batch-check=%(objectsize)"])
      .split("\n")
      .reduce((sum, each) => sum + Number(each), 0);
  await ada.change({ "large.bin": noise(1, 500_000) });
  await ada.ok.share({ thread: "idea", yes: true });
  expect(await ada.ok.share({ thread: "idea", yes: true })).toMatchObject({ changed: false });
  const [first, before] = [server(["rev-parse", refs()[0]]), size()];
  await ada.turn("Mention hunter2-hunter2", { "more.js": "more\n" });
  await ada.stopHost();
  await ada.ok.share({ thread: "idea", yes: true });
  expect(server(["rev-parse", `${refs()[0]}^`])).toBe(first);
  expect(size() - before).toBeLessThan(20_000);
  await ada.ok.share({ thread: "main", yes: true });
  expect((await bob.ok.fetch()).threads).toHaveLength(2);
  expect((await bob.ok.fetch()).threads).toEqual([]);

  const reachable = () =>
    server(["cat-file", "--batch"], server(["rev-list", "--objects", "--no-object-names", "--all"]));
  expect((await ada.ok.purge({ text: "hunter2-hunter2", yes: true })).remaining.join()).toMatch(
    /shared on origin.*idea.*cannot be called back/,
  );
  await ada.ok.share({ thread: "idea", yes: true });
  expect(reachable()).not.toContain("hunter2");
  await ada.ok.unshare({ thread: "idea" });
  expect(reachable()).not.toContain(PROMPT);
  await bob.ok.fetch();
  expect((await bob.ok.threads({ owner: "Ada" })).map(({ name }) => name)).toEqual(["Ada/main"]);
  await ada.ok.unshare({ thread: "main" });
  expect(refs()).toEqual([]);
});

test("people with the same name push threads with the same name at once, and these can be compared", async () => {
  const { ada, bob, member } = await withIdea();
  const twin = await member("Ada");
  await twin.ok.fork({ name: "idea" });
  await twin.turn("Another way", { "way.js": "export const way = 2;\n" });
  await Promise.all([ada, twin].map((p) => p.ok.share({ thread: "idea", yes: true })));
  const names = (await bob.ok.fetch()).threads.map(({ name }) => name);
  expect(names).toEqual([
    expect.stringMatching(/^Ada\/idea-\w{6}$/),
    expect.stringMatching(/^Ada\/idea-\w{6}$/),
  ]);
  const { threads } = await bob.ok.compare({ threads: names });
  expect(threads.flatMap(({ files }) => files.map(({ path }) => path)).sort()).toEqual(["cart.js", "way.js"]);
});

test("a fetched thread's files come only with consent, and a visit never extends it", async () => {
  const { ada, bob } = await withIdea();
  await ada.change({ ".vscode/tasks.json": "{}" });
  await ada.ok.share({ thread: "idea", yes: true });
  await bob.ok.fetch();
  const asked: string[] = [];
  const editor = await bob.open({ respond: { admitFiles: ({ message }) => asked.push(message) > 1 } });
  expect((await failure(editor.goto({ target: "Ada/idea" }))).code).toBe("cancelled");
  expect(bob.exists(".vscode")).toBe(false);
  expect(await succeeding(editor).goto({ target: "Ada/idea" })).toMatchObject({ visiting: true });
  expect(asked[1]).toContain(".vscode/tasks.json");

  const { tip } = (await bob.ok.show({ target: "Ada/idea" })).thread;
  const side = await bob.change({ "mine.txt": "mine" });
  await ada.turn("More", { "more.js": "more\n" });
  await ada.ok.share({ thread: "idea", yes: true });
  await bob.ok.fetch();
  await bob.ok.goto({ target: "Ada/idea" });
  expect([bob.exists("more.js"), await bob.captured(side, "mine.txt")]).toEqual([true, "mine"]);
  expect((await bob.ok.forkPoints({ thread: "Ada/idea" })).map(({ id }) => id)).toContain(tip);
  await bob.ok.goto({ target: "main" });
  expect(bob.git("status", "--short")).toBe("");
  await expectSound(bob);
});

test.for(["ahead", "behind"])("a fetched thread is carried onto a clone that is %s", async (state) => {
  const { ada, bob } = await withIdea();
  const mover = state === "ahead" ? bob : ada;
  mover.write({ "other.txt": "other\n" });
  mover.git("add", "other.txt");
  mover.git("commit", "-m", "Other");
  mover.git("push");
  await ada.ok.share({ thread: "idea", yes: true });
  await bob.ok.fetch();
  expect((await failure(bob.workspace.fork({ from: "Ada/idea", git: "ask" }))).code).toBe("git_moved");
  if (state === "behind") {
    expect((await failure(bob.workspace.fork({ from: "Ada/idea", git: "carry" }))).hint).toMatch(/git fetch/);
    bob.git("pull");
  }
  await bob.ok.fork({ from: "Ada/idea", git: "carry" });
  expect(bob.git("status", "--short")).toBe(" M cart.js\n");
});

test("a purged file is gone from the remote once each thread that had it is shared again", async () => {
  const { ada, server } = await withIdea();
  await ada.change({ "secret.txt": "walrus\n", ".gitignore": "layoffs.txt\n", "layoffs.txt": "" });
  await ada.ok.fork({ name: "second" });
  const shareAll = async () => {
    for (const thread of ["idea", "second"]) await ada.ok.share({ thread, yes: true });
    return server(["cat-file", "--batch"], server(["rev-list", "--objects", "--no-object-names", "--all"]));
  };
  expect(await shareAll()).not.toContain('"path":"layoffs.txt"');
  await ada.ok.purge({ path: "secret.txt", yes: true });
  expect(await shareAll()).not.toContain("walrus");
});

test("what is sent is what was previewed, and goes where the preview says", async () => {
  const { ada, refs } = await withIdea();
  const other = `${ada.base}/other.git`;
  ada.git("init", "--bare", other);
  ada.git("remote", "set-url", "--push", "origin", other);
  const { head, remote } = await ada.ok.previewShare({ thread: "idea" });
  expect(remote).toContain("other.git");
  ada.write({ "late.txt": "late" });
  expect((await failure(ada.workspace.share({ thread: "idea", head, yes: true }))).code).toBe("conflict");
  await ada.ok.share({ thread: "idea", yes: true });
  expect([refs(), ada.git("ls-remote", other)]).toEqual([[], expect.stringContaining("refs/forkpoint/")]);
});

test("reading a fetched thread beside one's own keeps no copy, and a lost cache is fetched again", async () => {
  const { ada, bob } = await withIdea();
  await ada.ok.share({ thread: "idea", yes: true });
  await bob.change({ "mine.txt": "mine\n" });
  await bob.ok.fetch();
  await bob.stopHost();
  const packs = `${(await bob.ok.status()).store}/cache/shared/objects.git/objects/pack`;
  for (const name of fs.readdirSync(packs)) fs.rmSync(`${packs}/${name}`, { force: true });
  expect((await bob.ok.fetch()).threads).toHaveLength(1);
  expect(
    (await bob.ok.diff({ from: "main", to: "Ada/idea", patch: true })).files.map(({ path }) => path),
  ).toEqual(["cart.js", "mine.txt"]);
  expect((await bob.ok.compare({ threads: ["main", "Ada/idea"] })).threads).toHaveLength(2);
  expect((await bob.cli("patch", "Ada/idea")).stdout).toContain("+export function applyLoyaltyDiscount");
  await ada.ok.unshare({ thread: "idea" });
  await bob.ok.fetch();
  expect((await bob.ok.threads({ all: true })).map(({ name }) => name)).toEqual(["main"]);
});

test("a carry of a fetched thread brings what was committed along it, and a refused fork leaves nothing to list", async () => {
  const { ada, bob } = await withIdea();
  ada.commit();
  await ada.turn("More", { "more.js": "more\n" });
  ada.git("push", "origin", "HEAD:feature");
  for (const thread of ["idea", "main"]) await ada.ok.share({ thread, yes: true });
  bob.write({ "own.txt": "own\n" });
  bob.commit();
  bob.git("fetch");
  await bob.ok.fetch();
  expect((await failure(bob.workspace.fork({ from: "Ada/main" }))).code).toBe("git_moved");
  await bob.ok.fork({ from: "Ada/idea", git: "carry", name: "mine" });
  expect(bob.git("status", "--short")).toBe(" M cart.js\n?? more.js\n");
  expect((await bob.ok.ship({ thread: "mine" })).abandoned).toEqual([]);
  await ada.ok.unshare({ thread: "main" });
  await bob.ok.fetch();
  expect((await bob.ok.threads({ all: true })).map(({ name }) => name).sort()).toEqual([
    "Ada/idea",
    "main",
    "mine",
  ]);
});

test("work lands though many other threads have the same files", async () => {
  const { ada, bob, squash } = await withIdea();
  await ada.ok.share({ thread: "idea", yes: true });
  ada.commit();
  ada.git("push", "origin", "HEAD:feature");
  squash("feature");
  bob.git("pull");
  for (let fork = 0; fork < 10; fork++) {
    await bob.ok.fork({ from: fork === 0 ? undefined : "main" });
    await bob.change({ "other.txt": `${fork}\n` });
  }
  await bob.ok.fetch();
  expect(await bob.who("Math.min")).toBe(PROMPT);
});
