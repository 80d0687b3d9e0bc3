import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";

const read = (path: string, range = {}) => call("read_file", { path, ...range });
const write = (path: string, content = "new") => call("write_file", { path, content });
const edit = (path: string, old: string, replacement: string, more = {}) =>
  call("edit_file", { path, old, new: replacement, ...more });
const remove = (path: string) => call("delete_file", { path });
const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

unixTest("reading gives ranges, caps a huge line, and says why it cannot", async () => {
  const long = Array.from({ length: 2500 }, (_, at) => `${at + 1}\r\n`).join("");
  const p = await withModel({
    long,
    "min.js": "😀x".repeat(1_000_000),
    binary: Buffer.from([0, 0, 1, 2, 0]),
    "dir/a": "",
  });
  execFileSync("mkfifo", [p.path("pipe")]);
  const [range, start, huge, ...rest] = await p.results([
    read("long", { start_line: 2, end_line: 3 }),
    read(p.path("long"), { start_line: null }),
    ...["min.js", "binary", "dir", "pipe", "missing", "dir/a"].map((path) => read(path)),
  ]);
  expect(range).toBe("2\n3\n\n[Lines 2 to 3 of 2500.]");
  expect(start).toMatch(/\n2000\n\n.*start_line 2001/);
  expect([huge.length < 41_000, huge.slice(-60)]).toEqual([true, expect.stringContaining("Truncated")]);
  expect(rest).toEqual(matching(/binary/, /folder/, /not a regular/, /not exist/, /empty/));
});

unixTest(
  "listing and searching see the files as they are now, without ignored ones or links that lead out",
  async () => {
    const p = await withModel({
      ".gitignore": "out/",
      "out/x.ts": "needle",
      "src/a.ts": "one\nNeedle\n",
      "b.md": `${"a".repeat(40)}!`,
    });
    fs.writeFileSync(join(p.base, "outside"), "needle");
    fs.symlinkSync(join(p.base, "outside"), p.path("link"));
    const results = await p.results([
      write("src/new.ts", "needle"),
      call("list_files", { glob: "*.ts" }),
      call("search_files", { pattern: "^needle$", ignore_case: true }),
      call("search_files", { pattern: "(" }),
      call("search_files", { pattern: "^(a+)+$" }),
      call("search_files", { pattern: "needle", path: "out" }),
      call("list_files", { path: "missing" }),
    ]);
    expect(results.slice(1)).toEqual([
      "src/a.ts\nsrc/new.ts",
      "src/a.ts:2: Needle\nsrc/new.ts:1: needle",
      ...matching(/Invalid regular/, /simpler pattern/, /out is left out/, /does not exist/),
    ]);
  },
);

unixTest(
  "an edit or a rewrite keeps a file's encoding, mode and links, and refuses what is not unique or cannot be held",
  async () => {
    const p = await withModel({
      "run.sh": "\uFEFFa\r\nb\r\n",
      twice: "x\nx\n",
      latin: Buffer.from("caf\xe9 x", "latin1"),
    });
    fs.chmodSync(p.path("run.sh"), 0o700);
    fs.symlinkSync("run.sh", p.path("link"));
    const results = await p.results([
      edit("link", "a\nb", "a\n$&\nb"),
      edit("twice", "x", "y"),
      edit("twice", "x\n x", "y"),
      edit("twice", "x", "z", { all: true }),
      edit("latin", "x", "日"),
      edit("latin", "x", "y"),
    ]);
    expect(results).toEqual(
      matching(
        /Edited run.sh/,
        /not unique.*line 1, 2/,
        /only in spaces/,
        /Edited/,
        /not valid UTF-8/,
        /Edited/,
      ),
    );
    expect([p.read("run.sh"), p.read("twice"), fs.readFileSync(p.path("latin"), "latin1")]).toEqual([
      "\uFEFFa\r\n$&\r\nb\r\n",
      "z\nz\n",
      "café y",
    ]);
    expect([fs.readlinkSync(p.path("link")), fs.statSync(p.path("run.sh")).mode & 0o777]).toEqual([
      "run.sh",
      0o700,
    ]);

    p.write({ unread: "a\r\n" });
    const rewrites = [read("run.sh"), write("run.sh", "c\nd\n"), read("latin"), write("latin", "ü")];
    await p.results([...rewrites, write("unread", "b\n")]);
    expect([p.read("run.sh"), fs.readFileSync(p.path("latin"), "latin1"), p.read("unread")]).toEqual([
      "\uFEFFc\r\nd\r\n",
      "café y",
      "b\n",
    ]);
  },
);

test("a file that changed since the agent read it is not overwritten or deleted until it is read again", async () => {
  const p = await withModel({ a: "one\ntwo\n" });
  await p.results([read("a")]);
  p.write({ a: "mine\ntwo\n" });
  await p.stopHost();
  const stale = /changed since you (last )?read it/;
  expect(await p.results([write("a"), edit("a", "two", "2"), write("a"), remove("a")])).toEqual(
    matching(stale, /^Edited/, stale, stale),
  );
  expect(p.read("a")).toBe("mine\n2\n");
  expect(await p.results([read("a"), write("a"), write("a", "again"), remove("a")])).toEqual(
    matching(/mine/, /Replaced/, /Replaced/, /Deleted/),
  );
});

unixTest("bytes that appeared during a batch are captured before a file tool replaces them", async () => {
  const p = await withModel();
  await p.results([call("run_command", { command: "printf between > a" }), write("a")], { approve: true });
  const step = (await p.ok.timeline()).find(({ kind }) => kind === "step");
  await p.ok.restore({ from: step.id });
  expect(p.read("a")).toBe("between");
});

unixTest("file tools stay inside the folder and out of .git, even when the run is approved", async () => {
  const p = await withModel({ a: "a" });
  p.git("init");
  const outside = join(p.base, "outside");
  fs.mkdirSync(outside);
  fs.writeFileSync(join(outside, "file"), "private");
  const links = { out: outside, dangling: join(outside, "new"), repo: ".git" };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, p.path(name));
  const config = p.read(".git/config");
  const paths = [
    "../outside/file",
    join(outside, "file"),
    "out/file",
    "out/deep/new",
    ".git/config",
    ".GIT/config",
    "repo/config",
    "sub/.git",
  ];
  const calls = [
    write("dangling"),
    ...paths.flatMap((path) => [read(path), write(path), edit(path, "r", "x"), remove(path)]),
  ];
  expect(await p.results(calls, { approve: true })).toEqual(
    calls.map(() => expect.stringMatching(/^Refused/)),
  );

  expect(await p.results([remove("out")])).toEqual(["Deleted out."]);
  expect([
    fs.readdirSync(outside),
    fs.readFileSync(join(outside, "file"), "utf8"),
    p.read(".git/config"),
  ]).toEqual([["file"], "private", config]);
});

unixTest("reading or changing an ignored file asks first, also through a link", async () => {
  const p = await withModel({ ".gitignore": ".env\nbuild/", ".env": "SECRET=1" });
  fs.symlinkSync(".env", p.path("alias"));
  const calls = [read(".env"), read("alias"), edit("alias", "1", "2"), write("build/new"), remove(".env")];
  expect(await p.results(calls)).toEqual(calls.map(() => expect.stringMatching(/nobody is there to ask/)));
  expect(p.read(".env")).toBe("SECRET=1");
  expect(await p.results(calls, { approve: true })).toEqual(
    matching(/SECRET/, /SECRET/, /Edited/, /Created/, /Deleted/),
  );
});

test("a file that holds the key is shown without it, and is not overwritten with what was shown", async () => {
  const p = await withModel({ ".gitignore": ".env" });
  p.write({ ".env": `KEY=${p.model.key}` });
  const results = await p.results([read(".env"), write(".env", "KEY=[key hidden]\nMORE=1")], {
    approve: true,
  });
  expect([results, p.read(".env")]).toEqual([
    ["KEY=[key hidden]", ...matching(/^Refused/)],
    `KEY=${p.model.key}`,
  ]);
});

test("a write that the watcher cannot see is captured before a file tool replaces it", async () => {
  // In a small folder every capture checks every file, watcher or not.
  const many = Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`many/${at}`, ""]));
  const p = await withModel({ ...many, a: "old" });
  await p.ok.capture();
  const elsewhere = join(p.base, "hard-link");
  p.model.script(() => {
    fs.linkSync(p.path("a"), elsewhere);
    fs.writeFileSync(elsewhere, "unseen");
    return { calls: [write("a")] };
  }, "Done.");
  await p.ok.run({ prompt: "Write" });
  expect(p.read("a")).toBe("new");
  const captures = (await p.ok.timeline()).filter(({ forkPoint }) => forkPoint);
  await p.ok.restore({ from: captures.at(-3).id });
  expect(p.read("a")).toBe("unseen");
});

test("unsaved typing on line 1 and the agent's edit on line 20 both survive", async () => {
  const text = Array.from({ length: 20 }, (_, at) => `line ${at + 1}\n`).join("");
  const p = await withModel({ a: text });
  let dirty = [];
  const saveFiles = () => (p.write({ a: `typed ${text}` }), (dirty = []));
  await (await p.open({ respond: { unsavedFiles: () => dirty, saveFiles } })).status();
  p.model.script(() => ((dirty = ["a"]), { calls: [edit("a", "line 20", "edited")] }), "Done.");
  await p.ok.run({ prompt: "Edit" });
  expect(p.read("a")).toBe(`typed ${text.replace("line 20", "edited")}`);

  const unsavable = { unsavedFiles: () => ["a"], saveFiles: () => [{ path: "a", base64: "eA==" }] };
  await (await p.open({ respond: unsavable })).status();
  expect(await p.results([edit("a", "edited", "again")])).toEqual(matching(/cannot be saved/));
});
