import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { stopHost } from "../../server/client/attach.ts";
import { modeOf, stamps } from "../support/disk.ts";
import { unixTest } from "../support/platform.ts";
import { failure, project, succeeding } from "../support/project.ts";
import { expectFsckToPass, storedBlobs, storeOf } from "../support/store.ts";

const reasons = (skips) => Object.fromEntries(skips.map(({ path, reason }) => [path, reason]));

test.each([
  [".gitignore", "data/"],
  [".forkpointignore", "*.sqlite"],
  ["data/.gitignore", "db.*"],
])("a database that %s comes to ignore is never stored, changed or deleted", async (file, rule) => {
  const p = await project({ "a.txt": "a" });
  const before = await p.change({});
  const after = await p.change({ [file]: rule, "data/db.sqlite": "rows" });
  const stamp = stamps(p.path("data"))["db.sqlite"];

  await p.ok.goto({ target: before });
  expect(Object.values(reasons((await p.ok.capture()).skipped))).toEqual(["protected"]);
  await p.stopHost();
  await p.ok.goto({ target: after });
  await p.ok.goto({ target: before });
  await p.ok.capture({ label: "again" });

  expect(stamps(p.path("data"))["db.sqlite"]).toBe(stamp);
  expect(storedBlobs((await storeOf(p)).repository)).not.toContain("rows");
});

test("a file that is ignored now is not overwritten by the version from before the rule", async () => {
  const p = await project({ ".env": "old key" });
  const before = await p.change({});
  await p.change({ ".gitignore": ".env", ".env": "new key" });
  expect((await p.ok.goto({ target: before })).kept).toEqual([{ path: ".env", reason: "ignored" }]);
  expect(p.files()).toEqual({ ".env": "new key" });
});

test("a file that the target left out is not deleted", async () => {
  const p = await project({ ".gitignore": "out/", "out/a": "built" });
  const ignoring = await p.change({});
  await p.change({ ".gitignore": "" });
  expect((await p.ok.goto({ target: ignoring })).kept).toEqual([
    { path: "out/a", reason: "left_out_by_target" },
  ]);
  expect(p.read("out/a")).toBe("built");
});

unixTest("an ignored file keeps its folder, which then stands in the way of a file", async () => {
  const p = await project({ ".gitignore": "*.log", x: "a file" });
  const asFile = await p.change({});
  p.remove("x");
  await p.change({ "x/source": "s", "x/run.log": "log" });
  expect((await p.ok.goto({ target: asFile })).kept).toEqual([{ path: "x", reason: "blocked" }]);
  expect(p.files()).toEqual({ ".gitignore": "*.log", "x/run.log": "log" });
  // Nobody deleted the file, so leaving again records no edit.
  expect((await p.ok.goto({ target: "main" })).saved).toBeNull();

  fs.chmodSync(p.path("x"), 0o700);
  const open = (await p.ok.status()).capture;
  expect((await p.ok.goto({ target: open })).kept).toEqual([{ path: "x", reason: "private" }]);
  expect(modeOf(p.path("x"))).toBe(0o700);
});

test("a file over the cap, new or grown, is left alone and listed", async () => {
  const p = await project({ grows: "small" }, { env: { FORKPOINT_MAX_FILE_MB: "1" } });
  const first = await p.change({});
  const big = Buffer.alloc(1024 * 1024 + 1);
  p.write({ grows: big, appears: big, fits: big.subarray(1) });
  const expected = { appears: "too_large", grows: "too_large" };
  expect(reasons((await p.ok.capture()).skipped)).toEqual(expected);

  expect(await p.ok.diff({ from: first, to: "main" })).toMatchObject({
    files: [{ path: "fits", status: "added" }],
    skipped: [{ path: "grows", reason: "too_large" }],
  });
  expect((await failure(p.workspace.file({ target: "main", path: "grows" }))).message).toContain("size cap");

  const { fits: _, ...before } = stamps(p.root);
  expect(reasons((await p.ok.goto({ target: first })).kept)).toEqual(expected);
  expect(stamps(p.root)).toEqual(before);
});

unixTest("a FIFO and a socket are listed and never opened or replaced", async () => {
  const p = await project({ pipe: "once a file", "a.txt": "a" });
  const first = await p.change({});
  p.remove("pipe");
  execFileSync("mkfifo", [p.path("pipe"), p.path(".gitignore")]);
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(p.path("socket"), resolve));
  onTestFinished(() => void server.close());
  p.write({ "a.txt": "b" });

  const expected = { ".gitignore": "special", pipe: "special", socket: "special" };
  expect(reasons((await p.ok.capture()).skipped)).toEqual(expected);
  expect(reasons((await p.ok.goto({ target: first })).kept)).toEqual(expected);
  expect(p.read("a.txt")).toBe("a");
  expect(fs.lstatSync(p.path("pipe")).isFIFO()).toBe(true);
});

unixTest("what git would refuse is left out, so that the store passes fsck", async () => {
  const p = await project({ ".gitmodules": '[submodule "lib"]\n\tpath = lib\n\turl = ../lib.git\n' });
  const refused = {
    ".GIT": "",
    "git~1": "",
    ".git. ": "",
    ".g\u200cit": "",
    "a\\.git": "",
    "long/.gitattributes": "x".repeat(3000),
    "option/.gitmodules": '[submodule "x"]\nurl = -upload-pack=x\n',
    "escape/.gitmodules": '[submodule "../x"]\npath = x\n',
    "command/.gitmodules": '[submodule "x"]\nupdate = !true\n',
  };
  p.write({ ...refused, "folder/.gitmodules/file": "", "folder/.gitattributes/file": "", ".github/x": "" });
  fs.symlinkSync("elsewhere", p.path("long/.gitmodules"));
  fs.symlinkSync("elsewhere", p.path("long/GITMOD~1"));
  const others = ["folder/.gitmodules", "folder/.gitattributes", "long/.gitmodules", "long/GITMOD~1"];

  expect(reasons((await p.ok.capture()).skipped)).toEqual(
    Object.fromEntries([...Object.keys(refused), ...others].map((path) => [path, "refused_name"])),
  );
  expectFsckToPass((await storeOf(p)).repository);
});

test("a store inside the folder is never captured, and the home folder is refused", async () => {
  const p = await project({ "a.txt": "a" });
  const env = { FORKPOINT_HOME: p.path("tools/forkpoint") };
  const inside = succeeding(await p.open({ env }));
  try {
    const first = await inside.capture();
    expect(first.skipped).toEqual([{ path: "tools/forkpoint", reason: "store" }]);
    expect(await inside.capture()).toMatchObject({ id: first.id, created: false });
  } finally {
    await stopHost(p.root, { ...p.env, ...env });
  }
  const home = await p.open({}, p.env.HOME);
  expect(await failure(home.capture())).toMatchObject({
    code: "invalid_argument",
    message: expect.stringMatching(/home/),
  });
});
