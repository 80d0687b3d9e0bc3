import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { decodeBaseline } from "../../server/files/baseline.ts";
import { isRacy } from "../../server/files/read-file.ts";
import { blobId } from "../../server/store/objects.ts";
import { directoryWith } from "../support/directory.ts";
import { linuxTest } from "../support/platform.ts";
import { project } from "../support/project.ts";

const numbered = (count: number, content = (n: number) => `${n}`) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n % 7}/${n}`, content(n)]));

/** More files than a snapshot checks without an event. */
const crowd = numbered(510, () => "");

const bytesRead = (pid: number) => Number(/rchar: (\d+)/.exec(fs.readFileSync(`/proc/${pid}/io`, "utf8"))[1]);

linuxTest("folders that are moved, swapped and made anew stay watched", async () => {
  const d = await directoryWith({ ...crowd, "a/deep/file": "a", "b/deep/file": "b" });
  const steps = [
    () => fs.renameSync(d.path("a"), d.path("c")),
    () => d.write({ "c/deep/new": "1" }),
    () => [fs.renameSync(d.path("b"), d.path("a")), fs.renameSync(d.path("c"), d.path("b"))],
    () => d.write({ "a/deep/new": "2", "b/deep/newer": "3" }),
    () => [fs.rmSync(d.path("a"), { recursive: true }), d.write({ "a/deep/file": "4" })],
    () => d.write({ "a/deep/new": "5" }),
    () => [fs.rmSync(d.root, { recursive: true }), d.write({ "a/file": "6" })],
    () => d.write({ top: "7" }),
  ];
  await d.directory.snapshot();
  for (const step of steps) {
    step();
    expect(await d.directory.snapshot()).toEqual(await d.open().snapshot());
  }
  expect(d.directory.watching()).toEqual({ mode: "watch" });
});

test("in a small directory a write through a new hard link is captured at once", async () => {
  const d = await directoryWith({ file: "old" });
  await d.directory.snapshot();
  fs.linkSync(d.path("file"), join(d.base, "link"));
  d.write({ "../link": "new" });
  expect(await d.textOf(await d.directory.snapshot())).toEqual({ file: "new" });
});

test("in a large one it is captured after a patrol, and at once where the link is known", async () => {
  const d = await directoryWith({ ...crowd, known: "old", new: "old" });
  const captured = async () => d.textOf(await d.directory.snapshot());
  fs.linkSync(d.path("known"), join(d.base, "known"));
  await d.directory.snapshot();
  fs.linkSync(d.path("new"), join(d.base, "new"));
  d.write({ "../known": "new", "../new": "new" });

  expect((await captured()).known).toBe("new");
  await expect.poll(async () => (await captured()).new, { interval: 400 }).toBe("new");
});

linuxTest("ignored folders are neither entered nor watched", async () => {
  const d = await directoryWith({ ".gitignore": "node_modules/", "node_modules/a/b": "", "src/a": "" });
  const watchedInodes = () =>
    fs.readdirSync("/proc/self/fdinfo").flatMap((descriptor) => {
      if (!fs.existsSync(`/proc/self/fdinfo/${descriptor}`)) return [];
      const watches = fs
        .readFileSync(`/proc/self/fdinfo/${descriptor}`, "utf8")
        .matchAll(/^inotify .*?ino:(\w+)/gm);
      return Array.from(watches, ([, inode]) => Number.parseInt(inode, 16));
    });
  const watched = () =>
    ["src", "node_modules", "node_modules/a"].filter((path) =>
      watchedInodes().includes(fs.statSync(d.path(path)).ino),
    );
  fs.utimesSync(d.path("node_modules"), 1, 2);

  expect((await d.directory.snapshot()).skipped).toEqual([{ path: "node_modules", reason: "ignored" }]);
  expect(fs.statSync(d.path("node_modules")).atimeMs).toBe(1000);
  expect(watched()).toEqual(["src"]);
  d.write({ ".gitignore": "src/" });
  await d.directory.snapshot();
  expect(watched()).toEqual(["node_modules", "node_modules/a"]);
});

test("a file deleted in the middle of a scan is listed once, and the rest is captured", async () => {
  const d = await directoryWith({ stays: "here", "z/last": "doomed" });
  const scan = await d.directory.snapshot({
    onProgress: ({ total }) => total && fs.rmSync(d.path("z/last"), { force: true }),
  });
  expect(scan.skipped).toEqual([{ path: "z/last", reason: "vanished" }]);
  expect(await d.textOf(scan)).toEqual({ stays: "here" });
  expect(await d.directory.snapshot()).toEqual({ tree: scan.tree, manifest: null, skipped: [] });
});

test("a file that never rests is captured, and its last contents are in the next snapshot", async () => {
  const d = await directoryWith({ log: "" });
  const script = `const fs = require("fs"); console.log(); for (let n = 0; ; n++) fs.writeFileSync("log", String(n % 10).repeat(1e5), { flag: "r+" });`;
  const writer = spawn(process.execPath, ["-e", script], { cwd: d.root });
  onTestFinished(() => void writer.kill());
  await once(writer.stdout, "data");
  for (let round = 0; round < 5; round++)
    expect(await d.textOf(await d.directory.snapshot())).toHaveProperty("log");
  writer.kill();
  await once(writer, "exit");
  expect(await d.textOf(await d.directory.snapshot())).toEqual({
    log: fs.readFileSync(d.path("log"), "utf8"),
  });
});

test("a stamp is not trusted within a tick of its clock, which is two seconds where times are whole", () => {
  const stamp = (ctimeMs: number) => ({ ctimeMs, mtimeMs: 1000, size: 0, ino: 0, mode: 0 });
  expect([5, 16, 100].map((age) => isRacy(stamp(8000.5), 8000 + age))).toEqual([true, true, false]);
  expect([100, 1999, 2100].map((age) => isRacy(stamp(8000), 8000 + age))).toEqual([true, true, false]);
});

test("a cancelled first snapshot stops at once, and the next one is whole", async () => {
  const files = numbered(400);
  const d = await directoryWith(files);
  const cancel = new AbortController();
  const reports = [];
  const onProgress = (progress) => reports.push(progress) && progress.done === 149 && cancel.abort();
  await expect(d.directory.snapshot({ signal: cancel.signal, onProgress })).rejects.toThrow(/abort/);
  expect(reports.at(-1)).toEqual({ done: 149, total: 400 });
  expect(await d.textOf(await d.directory.snapshot())).toEqual(files);
});

test("too many files are refused before one is read, and a rule lifts the refusal", async () => {
  const d = await directoryWith(numbered(11), { maxFiles: 10 });
  await expect(d.directory.snapshot()).rejects.toMatchObject({ code: "limit_exceeded" });
  expect(d.objects.has(blobId("0"))).toBe(false);
  d.write({ ".forkpointignore": "0/" });
  expect(Object.keys(await d.textOf(await d.directory.snapshot()))).toHaveLength(10);
  d.write({ "one more": "" });
  await expect(d.directory.snapshot()).rejects.toMatchObject({ code: "limit_exceeded" });
});

test("the stat cache vouches for no object that is gone, and survives damage", async () => {
  const d = await directoryWith({ a: "first", b: "second" });
  const cacheFile = join(d.base, "cache");
  const earlier = d.open({ cacheFile });
  await earlier.snapshot();
  await earlier.close();
  fs.rmSync(d.objects.database.loose.path(blobId("first")));
  fs.appendFileSync(cacheFile, '\0\0\n[]\n[1,2]\nnull]\n["b","torn');
  expect(await d.textOf(await d.open({ cacheFile }).snapshot())).toEqual({ a: "first", b: "second" });
});

test("the stat cache drops its old lines once a baseline holds all that they say", async () => {
  const d = await directoryWith({ file: "" });
  const cacheFile = join(d.base, "cache");
  fs.writeFileSync(cacheFile, `["file","${blobId("")}",0,0,0,0,0]\n`.repeat(2000));
  const directory = d.open({ cacheFile });
  await directory.snapshot();
  await directory.close();
  expect(fs.readFileSync(cacheFile, "utf8").trim().split("\n").length).toBeLessThan(2);
  expect(decodeBaseline(fs.readFileSync(`${cacheFile}-baseline`)).paths).toEqual(["", "file"]);
});

linuxTest(
  "a host that was stopped or killed reads no unchanged file again, nor what a goto wrote",
  async () => {
    const size = 16 << 20;
    const p = await project({ big: Buffer.alloc(size, "a") });
    const readByCapture = async () => {
      const { pid } = (await p.ok.status()).host;
      const before = bytesRead(pid);
      expect((await p.ok.capture()).created).toBe(false);
      return bytesRead(pid) - before;
    };
    await expect.poll(() => isRacy(fs.statSync(p.path("big")), Date.now())).toBe(false);
    const first = await p.change({});
    await p.killHost();
    expect(await readByCapture()).toBeLessThan(size);

    await p.change({ big: Buffer.alloc(size, "b") });
    await p.stopHost();
    expect(await readByCapture()).toBeLessThan(size);

    await p.ok.goto({ target: first });
    await p.stopHost();
    expect(await readByCapture()).toBeLessThan(size);
  },
);
