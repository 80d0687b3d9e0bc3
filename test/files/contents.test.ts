import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { modeOf, onDisk, stamps } from "../support/disk.ts";
import { linuxTest, unixTest } from "../support/platform.ts";
import { project } from "../support/project.ts";
import { expectFsckToPass, storeOf } from "../support/store.ts";

test("hand edits and a new file come back exactly after goto, a restart and undo", async () => {
  const p = await project({ "a.txt": "zero" });
  const first = await p.change({});
  await p.change({ "a.txt": "one" });
  p.write({ "a.txt": "by hand", "new/file.bin": Buffer.from([0, 255, 13, 10]) });
  const edited = onDisk(p.root);

  expect((await p.ok.goto({ target: first })).saved).not.toBeNull();
  expect(p.files()).toEqual({ "a.txt": "zero" });
  expect(p.exists("new")).toBe(false);
  await p.stopHost();
  await p.ok.undo();
  expect(onDisk(p.root)).toEqual(edited);
});

linuxTest("odd names and odd bytes return as they were", async () => {
  const p = await project({ keep: "" });
  const empty = await p.change({});
  const names = [
    "日本語/ファイル.txt",
    "caf\u00e9",
    "cafe\u0301",
    "😀",
    "\ufffd",
    "two  spaces ",
    "[id]/(page).tsx",
    "new\nline",
    "-rf",
    'quo"te',
    "back\\slash",
    "*?",
    "__proto__",
    "constructor",
    "x".repeat(255),
    "a/b",
    "a-b",
    "a.b",
    "a0",
  ];
  p.write(Object.fromEntries(names.map((name) => [name, name])));
  p.write({
    crlf: "a\r\nb\n\r",
    bom: "\ufefftext",
    utf16: Buffer.from("\ufefftext", "utf16le"),
    bytes: Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
    nothing: "",
  });
  const raw = (path: string) => Buffer.concat([Buffer.from(`${p.root}/`), Buffer.from(path, "latin1")]);
  fs.mkdirSync(raw("caf\xe9"));
  fs.writeFileSync(raw("caf\xe9/\xff\xfe\xed\xb2\x80"), "not UTF-8", { mode: 0o600 });
  fs.symlinkSync(Buffer.from("caf\xe9", "latin1"), p.path("link"));
  const before = onDisk(p.root);
  const full = await p.ok.capture();

  await p.ok.goto({ target: empty });
  expect(fs.readdirSync(p.root)).toEqual(["keep"]);
  await p.stopHost();
  await p.ok.goto({ target: full.id });
  expect(onDisk(p.root)).toEqual(before);
  expect(full.skipped).toEqual([]);
  expect(await p.ok.capture()).toMatchObject({ id: full.id, created: false });
  expectFsckToPass((await storeOf(p)).repository);
});

test("a rename of letter case alone is undone and redone", async () => {
  const p = await project({ "Src/Readme.md": "text" });
  const before = await p.change({});
  fs.renameSync(p.path("Src/Readme.md"), p.path("Src/README.md"));
  fs.renameSync(p.path("Src"), p.path("src"));
  await p.ok.goto({ target: before });
  expect(p.files()).toEqual({ "Src/Readme.md": "text" });
  await p.ok.undo();
  expect(p.files()).toEqual({ "src/README.md": "text" });
});

unixTest("every type turns into every other, and nothing is written through a link", async () => {
  const p = await project();
  const outside = join(p.base, "outside");
  fs.mkdirSync(outside);
  fs.writeFileSync(join(outside, "inner"), "outside");
  const shapes = [
    () => p.write({ x: "file" }),
    () => p.write({ "x/inner": "inside", "x/deep/er": "deeper" }),
    () => fs.symlinkSync(outside, p.path("x")),
    () => fs.symlinkSync(join(outside, "inner"), p.path("x")),
    () => fs.symlinkSync("file", p.path("x")),
  ];
  const states = [];
  for (const make of shapes) {
    fs.rmSync(p.path("x"), { recursive: true, force: true });
    if (p.exists("x")) fs.unlinkSync(p.path("x"));
    make();
    states.push({ id: await p.change({}), disk: onDisk(p.root) });
  }
  const untouched = stamps(outside);
  for (const from of states) {
    for (const to of states) {
      await p.ok.goto({ target: from.id });
      expect((await p.ok.goto({ target: to.id })).kept).toEqual([]);
      expect(onDisk(p.root)).toEqual(to.disk);
    }
  }
  expect(stamps(outside)).toEqual(untouched);
});

unixTest("the executable bit and private modes return, on files and on folders", async () => {
  const p = await project({
    "run.sh": "#!/bin/sh",
    key: "secret",
    "vault/note": "n",
    "own.sh": "s",
    team: "t",
  });
  const modes = { "run.sh": 0o755, key: 0o600, vault: 0o700, "own.sh": 0o700, team: 0o640 };
  const setModes = (wanted) => Object.entries(wanted).map(([path, mode]) => fs.chmodSync(p.path(path), mode));
  const modesNow = () => Object.fromEntries(Object.keys(modes).map((path) => [path, modeOf(p.path(path))]));
  setModes(modes);
  const closed = await p.change({});
  const openModes = { "run.sh": 0o644, key: 0o644, vault: 0o755, "own.sh": 0o755, team: 0o644 };
  setModes(openModes);
  const open = await p.change({});
  for (const path of Object.keys(modes)) p.remove(path);

  for (const [target, expected] of [
    [closed, modes],
    [open, openModes],
    [closed, modes],
  ] as const) {
    await p.ok.goto({ target });
    expect(modesNow()).toEqual(expected);
    expect((await p.ok.capture()).created).toBe(false);
  }
});

test("goto touches only the path that differs, by rename, and leaves empty folders", async () => {
  const p = await project(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`${n}.txt`, `${n}`])));
  const first = await p.change({});
  await p.change({ "7.txt": "changed" });
  fs.mkdirSync(p.path("empty"));
  const otherName = join(p.base, "hard link");
  fs.linkSync(p.path("7.txt"), otherName);
  const { "7.txt": _, ...others } = stamps(p.root);

  await p.ok.goto({ target: first });
  expect(stamps(p.root)).toEqual({ ...others, "7.txt": expect.any(String) });
  expect(p.read("7.txt")).toBe("7");
  expect(fs.readFileSync(otherName, "utf8")).toBe("changed");
});

test("a rewrite with the same size and the old time is captured, also while no host runs", async () => {
  const p = await project({ "a.txt": "aaaa" });
  const rewrite = (text: string) => {
    p.write({ "a.txt": text });
    fs.utimesSync(p.path("a.txt"), 1_000_000, 1_000_000);
  };
  const captured = async () => p.captured(await p.change({}), "a.txt");
  for (const text of ["bbbb", "cccc", "dddd"]) {
    rewrite(text);
    expect(await captured()).toBe(text);
  }
  await p.stopHost();
  rewrite("eeee");
  expect(await captured()).toBe("eeee");
});

linuxTest(
  "20,000 files that change at once are all captured, and status says that it took a scan",
  async () => {
    const p = await project({ "many/0": "first" });
    await p.ok.capture();
    const { pid } = (await p.ok.status()).host;
    // With the host paused the kernel's queue is sure to overflow.
    process.kill(pid, "SIGSTOP");
    try {
      for (let n = 0; n < 20_000; n++) fs.writeFileSync(p.path(`many/${n}`), `${n % 50}`);
      p.write({ "late/file": "after the overflow" });
    } finally {
      process.kill(pid, "SIGCONT");
    }
    expect((await p.ok.capture()).changed).toBe(20_001);
    expect((await p.ok.status()).watching).toEqual({
      mode: "scan",
      reason: expect.stringMatching(/at once/),
    });

    p.write({ "late/file": "watched again" });
    expect((await p.ok.capture()).changed).toBe(1);
    expect((await p.ok.status()).watching).toEqual({ mode: "watch" });
  },
);
