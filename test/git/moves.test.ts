import { expect, test } from "vitest";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { project } from "../support/project.ts";
import { cloned, text } from "./cloned.ts";

const files = { "a.txt": text(), "b.txt": text() };

async function started(...cloneOptions: string[]) {
  const p = cloned(await project(), files, ...cloneOptions);
  return { ...p, first: (await p.ok.capture()).id };
}

test.each([
  ["as committed", [], "\n"],
  ["under autocrlf", ["-c", "core.autocrlf=true"], "\r\n"],
])(
  "a pull holds only git's changes, and edits around it are the person's, %s",
  async (_, options, ending) => {
    const p = await started(...options);
    await p.change({ "a.txt": text({ 1: "captured" }, ending) });
    p.write({ "a.txt": text({ 1: "captured", 5: "pending" }, ending), "mine.txt": "mine" });
    p.teammate({ "a.txt": text({ 10: "theirs" }), "b.txt": null, "c.txt": text({ 1: "c" }) });
    p.pull();
    p.write({ "c.txt": text({ 1: "c", 9: "after" }, ending) });
    const repository = p.gitFiles();
    await p.ok.capture();

    expect(await p.story()).toEqual(["manual a.txt", "git a.txt b.txt c.txt", "manual a.txt c.txt mine.txt"]);
    const moved = (await p.ok.forkPoints()).find(({ kind }) => kind === "git");
    expect(moved.author).toEqual({ type: "git" });
    expect(moved.git).toEqual({ branch: "main", commit: p.git("rev-parse", "HEAD").trim() });
    expect(await p.captured(moved.id, "a.txt")).toBe(text({ 1: "captured", 10: "theirs" }, ending));
    expect(await p.captured(moved.id, "c.txt")).toBe(text({ 1: "c" }, ending));
    expect(p.gitFiles()).toEqual(repository);
  },
);

test("commits, amends, soft resets and stashes of one's own are no moves, and raise no question", async () => {
  const p = await started();
  p.write({ "a.txt": "one" });
  p.commit();
  p.write({ "b.txt": "two" });
  p.git("commit", "--all", "--amend", "-m", "Amended");
  await p.ok.capture();
  p.git("reset", "--soft", "HEAD~1");
  await p.ok.capture();
  p.git("stash");
  await p.ok.capture();
  p.git("stash", "pop");
  p.git("switch", "-c", "feature");
  p.commit("Squashed");
  await p.ok.capture();

  expect(await p.story()).toEqual(Array(3).fill("manual a.txt b.txt"));
  expect(await p.ok.goto({ target: p.first })).toMatchObject({ thread: "main", visiting: true });
  expect(p.files()).toEqual(files);
  expect((await p.ok.status()).warnings).toMatchObject([{ code: "git_moved" }]);
});

test("a hard reset is git's, and a rebase holds only the commits that it brought in", async () => {
  const p = await started();
  p.write({ "a.txt": text({ 1: "mine" }) });
  p.commit();
  p.teammate({ "b.txt": "theirs" });
  p.teammate({ "c.txt": "theirs" });
  p.pull();
  await p.ok.capture();
  p.git("reset", "--hard", "origin/main");
  await p.ok.capture();
  expect(await p.story()).toEqual(["git b.txt c.txt", "manual a.txt", "git a.txt"]);

  p.teammate({ "d.txt": "theirs" });
  p.pull();
  p.git("reset", "--hard", "HEAD~1");
  expect((await p.ok.capture()).created).toBe(false);
  expect(await p.story()).toHaveLength(3);
});

test("a merge is git's when it stops at a conflict and when it is given up", async () => {
  const p = await started();
  await p.change({ "a.txt": "mine\n" });
  p.commit();
  p.teammate({ "a.txt": "theirs\n", "b.txt": "theirs" });
  const merge = () => expect(() => p.git("pull", "--no-rebase")).toThrow();
  merge();
  await p.ok.capture();
  p.git("merge", "--abort");
  await p.ok.capture();
  merge();
  await p.ok.capture();
  await p.change({ "a.txt": "both\n" });
  p.commit();
  await p.ok.capture();
  const byGit = "git a.txt b.txt";
  expect(await p.story()).toEqual(["manual a.txt", byGit, byGit, byGit, "manual a.txt", "git"]);
  expect((await p.ok.status()).warnings).toEqual([]);
});

test("after a switch the thread keeps its tip, and each branch goes on in its own", async () => {
  const p = cloned(await project(), files);
  p.git("switch", "-c", "other");
  p.write({ "b.txt": "other" });
  p.commit();
  p.git("switch", "main");
  await p.ok.capture();
  await p.ok.fork({ name: "work" });
  const tip = await p.change({ "a.txt": "work" });
  p.commit();

  p.git("switch", "other");
  expect(await p.ok.status()).toMatchObject({ thread: "other", visiting: false, warnings: [] });
  await p.change({ "c.txt": "more" });
  p.commit();
  expect(await p.story()).toEqual(["git a.txt b.txt", "manual c.txt"]);

  await p.stopHost();
  p.git("switch", "main");
  expect(await p.ok.capture()).toMatchObject({ id: tip, created: false });
  expect((await p.ok.status()).thread).toBe("work");

  p.git("switch", "other");
  await p.ok.capture();
  p.teammate({ "d.txt": "theirs" });
  p.git("switch", "main");
  p.pull();
  await p.ok.capture();
  expect(await p.story("work")).toEqual(["manual a.txt", "git d.txt"]);
  expect((await p.ok.threads()).map(({ name }) => name).sort()).toEqual(["main", "other", "work"]);
});

test("captured work that is committed on a new branch takes its thread there", async () => {
  const p = await started();
  const tip = await p.change({ "a.txt": "feature" });
  p.git("switch", "-c", "feature");
  p.commit();
  p.git("switch", "main");
  await p.ok.capture();
  expect((await p.ok.status()).thread).toBe("main-1");
  p.git("switch", "feature");
  await p.ok.capture();
  expect((await p.ok.status()).thread).toBe("main");
  expect((await p.ok.diff({ from: tip, to: "main" })).files).toEqual([]);
});

test.each(["seen", "unseen"])(
  "a %s `switch -c` outdates the thread that its branch was last left on",
  async (kind) => {
    const p = await started();
    const feature = async (name: string) => {
      p.git("switch", "-c", name);
      if (kind === "seen") await p.ok.status();
    };
    await feature("old");
    await p.change({ "a.txt": "old" });
    p.commit();
    for (const branch of ["main", "old", "main"]) {
      p.git("switch", branch);
      await p.ok.status();
    }
    await p.ok.newThread({ name: "task" });
    await p.change({ "b.txt": "committed on main" });
    p.commit();
    await p.ok.addNote({ path: "b.txt", text: "Keep" });
    await p.change({ "c.txt": "feature" });
    await feature("new");
    p.commit();
    p.git("switch", "main");

    expect((await p.ok.capture()).created).toBe(false);
    expect(await p.ok.notes()).toMatchObject([{ text: "Keep" }]);
  },
);

test("work that `switch -c` took along is not put down as deleted by the person on the way back", async () => {
  const p = await started();
  await p.change({ "a.txt": "feature" });
  p.git("switch", "-c", "feature");
  p.commit();
  await p.ok.newThread({ name: "task" });
  p.git("switch", "main");
  expect((await p.ok.capture()).created).toBe(false);
  expect(await p.story("main")).toEqual(["manual a.txt"]);
});

test("after an exact goto to another branch's thread, switching to that branch stays on it", async () => {
  const p = await started();
  p.git("switch", "-c", "feature");
  p.write({ "a.txt": "feature" });
  p.commit();
  const tip = (await p.ok.capture()).id;
  p.git("switch", "main");
  await p.ok.goto({ target: tip, git: "exact" });
  p.git("switch", "--force", "feature");
  expect(await p.ok.status()).toMatchObject({ thread: "main", capture: tip, warnings: [] });
});

test("a branch that is made and merged between two captures is a move on the same thread", async () => {
  const p = await started();
  p.git("switch", "-c", "side");
  p.write({ "b.txt": "side" });
  p.commit();
  p.git("switch", "main");
  p.git("merge", "side");
  await p.ok.capture();
  expect(await p.story("main")).toEqual(["git b.txt"]);
  expect((await p.workspace.goto({ target: p.first })).error.code).toBe("git_moved");
});

test("a pull is noticed without a reflog, and what captures leave out stays out", async () => {
  const p = await started("-c", "core.logAllRefUpdates=false");
  await p.change({ ".forkpointignore": "secret*\n" });
  p.teammate({ "b.txt": "theirs", "secret.txt": "hidden", "secret-gone.txt": "hidden" });
  p.pull();
  p.remove("secret-gone.txt");
  await p.ok.capture();
  expect(await p.story()).toEqual(["manual .forkpointignore", "git b.txt"]);
});

test("in a subfolder, a move that changes only its siblings is none", async () => {
  const p = cloned(await project(), { "app/a.txt": text(), "lib/b.txt": "b" });
  const app = await p.open({}, p.path("app"));
  const first = (await app.capture()).value.id;
  p.write({ "app/a.txt": text({ 1: "mine" }) });
  p.teammate({ "lib/b.txt": "theirs" });
  p.pull();
  expect((await app.goto({ target: first })).ok).toBe(true);

  p.teammate({ "app/a.txt": text({ 10: "theirs" }) });
  p.pull();
  expect((await app.goto({ target: "main", git: "carry" })).ok).toBe(true);
  expect(p.files()).toEqual({ "app/a.txt": text({ 1: "mine", 10: "theirs" }), "lib/b.txt": "theirs" });
});

unixTest(
  "a pull, a commit and a switch during a turn stay on its thread, and a revert leaves git's part",
  async () => {
    const p = cloned(await withModel(), files);
    p.teammate({ "b.txt": "theirs" });
    const command =
      "git commit -qam Agent && git pull -q --rebase && git switch -qc agent && echo done > c.txt";
    p.model.script(write("a.txt", "agent"), { calls: [call("run_command", { command })] }, "Done.");
    const { capture } = await p.ok.run({ prompt: "Work", approve: true });
    expect(await p.story("main")).toEqual(["step a.txt", "git b.txt", "step c.txt", "turn"]);
    await p.ok.revert({ turn: capture });
    expect(p.files()).toEqual({ "a.txt": text(), "b.txt": "theirs" });
  },
);

test("lines keep their author through a rebase that stops on a conflict", async () => {
  const p = await started();
  await p.change({ "a.txt": text({ 1: "mine" }), "b.txt": text({ 5: "kept" }), "c.txt": "new" }, "the work");
  p.commit();
  p.teammate({ "a.txt": text({ 1: "theirs" }) });
  expect(p.pull).toThrow(/could not apply/);
  await p.change({ "b.txt": text({ 5: "kept", 9: "typed" }) }, "meanwhile");
  const writer = async (path: string, line: number) => (await p.ok.why({ path, line })).written.capture.label;
  expect([await writer("b.txt", 5), await writer("c.txt", 1), await writer("b.txt", 9)]).toEqual([
    "the work",
    "the work",
    "meanwhile",
  ]);
});

test("switching back does not undo a turn that the branch's thread ran meanwhile", async () => {
  const p = cloned(await withModel(), files);
  p.git("branch", "other");
  p.write({ "a.txt": "mine" });
  p.commit();
  await p.ok.capture();
  p.git("switch", "other");
  await p.results([call("write_file", { path: "new.txt", content: "new" })], { thread: "main" });
  p.git("switch", "main");
  expect(await p.ok.capture()).toMatchObject({ created: false });
  expect(await p.ok.status()).toMatchObject({ thread: "main", visiting: true });
  await p.ok.goto({ target: "main" });
  expect(p.read("new.txt")).toBe("new");
});
