import { appendFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Allowance } from "../../server/workspace/allowance.ts";
import { noise } from "../support/disk.ts";
import { project } from "../support/project.ts";
import { everythingIn, expectSound, storeOf } from "../support/store.ts";

const MiB = 1024 * 1024;

async function capturing(files, env = {}) {
  const p = await project(files, { env: { FORKPOINT_AUTO_CAPTURE_SECONDS: "0.05", ...env } });
  /** Waits for an automatic capture that has the file with this text, or without the file. */
  async function untilKept(path: string, text = "(deleted)") {
    const latest = async () => {
      const [found] = await p.ok.recover({ path, limit: 1 });
      return found && (found.files[0].status === "deleted" ? "(deleted)" : p.captured(found.id, path));
    };
    await expect.poll(latest).toBe(text);
    return (await p.ok.recover({ path, limit: 1 }))[0];
  }
  return { ...p, untilKept };
}

test.for(["auto", "scan"])("hand edits outlive git checkout and git clean (watch: %s)", async (watch) => {
  const p = await capturing({ "a.txt": "committed" }, { FORKPOINT_WATCH: watch });
  p.git("init", "-q");
  p.git("add", ".");
  p.git("commit", "-qm", "Begin");
  await p.ok.capture();
  p.write({ "a.txt": "an hour's work", "new/b.txt": "untracked" });
  await p.untilKept("new/b.txt", "untracked");
  const edited = await p.untilKept("a.txt", "an hour's work");
  p.git("checkout", ".");
  p.git("clean", "-fd");
  const deleted = await p.untilKept("new/b.txt");

  const { changes } = await p.ok.fileHistory({ path: "new/b.txt", patch: true });
  expect([changes[0], changes.at(-1)]).toMatchObject([
    { change: "removed", capture: { kind: "auto" } },
    { change: "added", capture: { kind: "auto" } },
  ]);
  expect(changes[0].patch).toContain("-untracked");
  expect((await p.cli("recover", "new")).stdout).toContain(
    `before this change: ${deleted.before.slice(0, 8)}`,
  );

  // They can be restored after the thread has gone on, and git too.
  p.git("commit", "-qm", "Go on", "--allow-empty");
  await p.ok.fork({ name: "elsewhere" });
  await p.change({ "c.txt": "later" });
  await p.ok.restore({ from: edited.id, paths: ["a.txt"] });
  await p.ok.restore({ from: deleted.before, paths: ["new/b.txt"] });
  expect(p.files()).toEqual({ "a.txt": "an hour's work", "new/b.txt": "untracked", "c.txt": "later" });
  await p.stopHost();
  await expectSound(p);
});

test("they change no answer about threads, and tell no client", async () => {
  const p = await capturing({ "a.txt": "one" });
  const first = await p.change({});
  await p.change({ "a.txt": "two" });
  const answers = () =>
    Promise.all([p.ok.timeline(), p.ok.graph(), p.ok.forkPoints(), p.ok.threads(), p.ok.operationLog()]);
  const before = await answers();
  const listener = await p.open();
  let told = 0;
  listener.on("changed", () => told++);
  await listener.threads();
  p.write({ "a.txt": "three" });
  await p.untilKept("a.txt", "three");
  expect([await answers(), told]).toEqual([before, 0]);

  await expect.poll(async () => (await p.cli("status")).stdout).toContain("Pending edits in 1 file.");
  const { saved } = await p.ok.goto({ target: first });
  expect((await p.ok.show({ target: saved })).capture).toMatchObject({ kind: "edits", changed: 1 });
  await expect.poll(async () => (await p.ok.status()).pending).toBe(0);
});

test("one can be forked, and is then part of the graph", async () => {
  const p = await capturing({ "a.txt": "one" });
  const first = await p.change({});
  p.write({ "a.txt": "two" });
  const { id } = await p.untilKept("a.txt", "two");
  await p.change({ "a.txt": "three" });
  await p.ok.fork({ from: id, name: "rescued" });
  expect(p.files()).toEqual({ "a.txt": "two" });
  await p.stopHost();
  expect((await p.ok.graph()).captures).toContainEqual(expect.objectContaining({ id, parent: first }));
  expect(await p.captured("main", "a.txt")).toBe("three");
});

test("a store with no capture has them too, and a new host finds what changed while none ran", async () => {
  const p = await capturing({ "a.txt": "one" });
  await p.untilKept("a.txt", "one");
  await p.stopHost();
  p.write({ "a.txt": "two" });
  await p.untilKept("a.txt", "two");
  expect(await p.ok.timeline()).toEqual([]);
});

test("a log that is written without pause neither starves them nor is stored without end", async () => {
  const p = await capturing({ "a.txt": "one", "app.log": noise(1, 9 * MiB) });
  await p.ok.capture();
  const writing = setInterval(() => appendFileSync(p.path("app.log"), "a line\n"), 10);
  onTestFinished(() => clearInterval(writing));
  await expect
    .poll(async () => (await p.ok.status()).warnings)
    .toMatchObject([{ code: "auto_capture_behind" }]);
  p.write({ "a.txt": "two" });
  await p.untilKept("a.txt", "two");
  clearInterval(writing);
  expect((await p.ok.recover({ path: "app.log" })).length).toBeLessThanOrEqual(4);
  // A capture that someone asks for has no such limit.
  expect((await p.ok.capture()).skipped).toEqual([]);
});

test("a purge erases them too, and none brings the file back", async () => {
  const p = await capturing({ "a.txt": "one" });
  await p.ok.capture();
  p.write({ "key.txt": "a secret of no thread" });
  await p.untilKept("key.txt", "a secret of no thread");
  await p.ok.purge({ path: "key.txt", yes: true });
  p.write({ "a.txt": "two" });
  await p.untilKept("a.txt", "two");
  expect(everythingIn((await storeOf(p)).directory).includes("a secret of no thread")).toBe(false);
});

test("the allowance holds a build that makes ever new files to half, and comes back", () => {
  const allowance = new Allowance((path) => path === "src/a.ts");
  const fill = (round: number) => {
    let files = 0;
    while (allowance.covers(`dist/${round}/${files}.js`, MiB))
      allowance.spend(`dist/${round}/${files++}.js`, MiB);
    return files;
  };
  allowance.refill(0, Infinity);
  expect(fill(1)).toBe(32);
  expect([allowance.covers("src/a.ts", MiB), allowance.covers("src/new.ts", MiB)]).toEqual([true, true]);
  allowance.refill(3_600_000, Infinity);
  expect(fill(2)).toBe(20);
  allowance.refill(1e9, 50 * MiB);
  expect([allowance.covers("src/a.ts", MiB), allowance.covers("src/a.ts", 1000)]).toEqual([false, true]);
});

test("a burst of rewritten files leaves room for a hand edit, then and later", () => {
  const allowance = new Allowance(() => true);
  for (let scan = 0; scan < 100; scan++) {
    allowance.refill(scan * 60_000, Infinity);
    for (let file = scan * 10; file < 5000; file++)
      if (allowance.covers(`gen/${file}`, 30_000)) allowance.spend(`gen/${file}`, 30_000);
    allowance.refill(scan * 60_000 + 3000, Infinity);
    expect(allowance.covers("src/a.ts", MiB + scan)).toBe(true);
  }
});

test("they store no ignored file while its rule is missing, and a capture that is asked for does", async () => {
  const p = await capturing({ ".gitignore": ".env\n", ".env": "made-up-password", "a.txt": "one" });
  await p.ok.capture();
  p.remove(".gitignore");
  for (const text of ["two", "three"]) {
    p.write({ "a.txt": text });
    await p.untilKept("a.txt", text);
  }
  expect(everythingIn((await storeOf(p)).directory)).not.toContain("made-up-password");
  expect(await p.captured(await p.change({}), ".env")).toBe("made-up-password");
});

test("purged contents that come back, under any name, stay out and are listed", async () => {
  const contents = "a secret of some length";
  const p = await capturing({ "key.txt": contents, "a.txt": "one" });
  await p.ok.capture();
  p.remove("key.txt");
  await p.ok.purge({ path: "key.txt", yes: true });
  p.write({ "key.txt": contents, "key.bak": contents, "a.txt": "two" });
  await p.untilKept("a.txt", "two");
  expect((await p.ok.status()).warnings).toMatchObject([
    { message: expect.stringContaining("key.bak, key.txt") },
  ]);
  expect(everythingIn((await storeOf(p)).directory)).not.toContain(contents);
});
