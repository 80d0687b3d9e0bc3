import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { blobId } from "../../server/store/objects.ts";
import { gate } from "../support/gate.ts";
import { call, command, write } from "../support/model.ts";
import { act, withModel } from "../support/model-project.ts";
import { isLinux, linuxTest } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";

const app = {
  "app.js": "one\n",
  ".gitignore": "node_modules/\ndist/\n.env\n",
  ".env": "SECRET=of-the-folder\n",
  "node_modules/dep/index.js": "lent\n",
};

const pooled = async (p) => fs.readdirSync(join((await p.ok.status()).store, "cache/scratch"));

describe.runIf(isLinux)("a scratch fork", () => {
  test("works on its fork point while the folder goes on, and goto brings its result", async () => {
    const p = await withModel(app);
    const from = await p.change({});
    await p.change({ "app.js": "two\n" });
    expect(await p.ok.fork({ from, name: "side", sandbox: "scratch" })).toMatchObject({
      thread: "main",
      changes: [],
    });

    const held = gate();
    const calls = [command("cat app.js node_modules/dep/index.js; pwd; ls -A; echo side >> app.js")];
    p.model.script({ calls }, { text: "Done.", hold: held.opened });
    const running = p.ok.run({ prompt: "Change it.", thread: "side" });
    await expect.poll(() => p.model.requests.length).toBe(2);
    expect(p.model.requests[1].results[0]).toContain(
      `one\nlent\n${p.root}\n.gitignore\napp.js\nnode_modules`,
    );

    p.model.script(write("main.txt", "mine\n"), "Done.");
    await p.ok.run({ prompt: "Meanwhile." });
    expect((await failure(p.workspace.goto({ target: "side" }))).code).toBe("thread_busy");
    held.open();
    expect((await running).changes).toEqual([{ path: "app.js", status: "modified" }]);
    expect(p.files()).toEqual({ ...app, "app.js": "two\n", "main.txt": "mine\n" });

    await p.ok.goto({ target: "side" });
    expect(p.files()).toEqual({ ...app, "app.js": "one\nside\n" });
    expect(p.model.requests.some(({ raw }) => raw.includes(p.env.FORKPOINT_HOME))).toBe(false);
  });

  test("does not see the store, the host's socket or the provider's key", async () => {
    const p = await withModel(app);
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    const { store } = await p.ok.status();
    const [told] = await act(p, "side", [command(`ls -d ${store} /tmp/forkpoint-${process.getuid()}; env`)]);
    expect(told.match(/No such file/g)).toHaveLength(2);
    expect(told).not.toMatch(/OPENAI_API_KEY|sk-scripted/);
  });

  test("keeps its left-out files to itself, through a restart, until it is dropped", async () => {
    const p = await withModel(app);
    for (const name of ["a", "b"]) await p.ok.fork({ name, sandbox: "scratch" });
    await act(p, "a", [
      command("mkdir dist empty; echo built > dist/out; git init -q nested; echo a > node_modules/a.js"),
    ]);
    await act(p, "a", [command("chmod 444 app.js")]);
    const [listing] = await act(p, "b", [command("ls -A . node_modules; test -w app.js && echo writable")]);
    expect(listing).toContain(".:\n.gitignore\napp.js\nnode_modules\n\nnode_modules:\ndep\nwritable");

    await p.stopHost();
    expect((await act(p, "a", [command("cat dist/out; ls -d empty nested/.git")]))[0]).toContain(
      "built\nempty\nnested/.git",
    );
    const [kept] = (await p.ok.sandboxes({})).leftOut;
    expect(kept).toMatchObject({
      thread: "a",
      paths: expect.arrayContaining([{ path: "dist", reason: "ignored" }]),
    });
    expect(fs.readFileSync(join(kept.directory, "dist/out"), "utf8")).toBe("built\n");
    expect(p.files()).toEqual(app);

    await p.ok.drop({ thread: "a" });
    await expect.poll(() => fs.existsSync(kept.directory)).toBe(false);
  });

  test("leaves nothing that its file tools made to the next fork", async () => {
    const p = await withModel({ ...app, "src/deep/a.js": "a\n" });
    for (const name of ["a", "b"]) await p.ok.fork({ name, sandbox: "scratch" });
    await act(p, "a", [call("write_file", { path: "src/deep/.env", content: "of-a" })], { approve: true });
    const look = [call("read_file", { path: "src/deep/.env" })];
    expect((await act(p, "b", look, { approve: true }))[0]).not.toContain("of-a");
    expect((await act(p, "a", look, { approve: true }))[0]).toContain("of-a");
    expect(await pooled(p)).toHaveLength(1);
  });

  test("inherits its parent's skips, so a goto spares what it never had", async () => {
    const p = await withModel(
      { ...app, "big.bin": "x".repeat(5000) },
      { env: { FORKPOINT_MAX_FILE_MB: "0.004" } },
    );
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await act(p, "side", [call("write_file", { path: ".gitignore", content: "" })], { approve: true });
    await p.change({ "big.bin": "small now" });
    const { kept } = await p.ok.goto({ target: "side" });
    expect(kept).toContainEqual({ path: "big.bin", reason: "left_out_by_target" });
    expect(p.files()).toEqual({ ...app, ".gitignore": "", "big.bin": "small now" });
  });

  test("has the files that git tracks against a rule, and private modes", async () => {
    const p = await withModel({ ...app, "dist/kept.js": "tracked\n", "id.txt": "private\n" });
    fs.chmodSync(p.path("id.txt"), 0o600);
    p.git("init", "-q");
    p.git("add", "-f", "dist/kept.js");
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    p.git("rm", "-q", "--cached", "dist/kept.js");
    const [told] = await act(p, "side", [command("stat -c %a id.txt; echo more >> dist/kept.js")]);
    expect(told).toContain("600");
    expect((await p.ok.diff({ from: "main", to: "side" })).files).toEqual([
      { path: "dist/kept.js", status: "modified" },
    ]);
  });

  test("can take today's files along, and leaves a linked package to the fork's own files", async () => {
    const p = await withModel({ ...app, "packages/lib/index.js": "at the fork\n" });
    fs.symlinkSync("../packages/lib", p.path("node_modules/lib"));
    const from = await p.change({});
    p.write({ "app.js": "today\n" });
    await p.ok.fork({ from, name: "side", sandbox: "scratch", chatOnly: true });
    p.write({ "packages/lib/index.js": "typed later\n" });
    const calls = [
      command("cat app.js node_modules/lib/index.js"),
      call("read_file", { path: "node_modules/lib/index.js" }),
    ];
    const [ran, read] = await act(p, "side", calls, { approve: true });
    expect(ran).toContain("today\nat the fork");
    expect(read).not.toContain("typed later");
  });

  test("asks before a command gets the network", async () => {
    const p = await withModel(app);
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    const install = command("echo installed > node_modules/new.js", { network: true });
    const look = call("read_file", { path: "node_modules/new.js" });
    expect((await act(p, "side", [install, look]))[1]).not.toContain("installed");
    await act(p, "side", [install], { approve: true });
    expect((await act(p, "side", [look], { approve: true }))[0]).toContain("installed");
    expect(p.files()).toEqual(app);
  });

  test("without confinement asks before every command, and cannot be a stub", async () => {
    const p = await withModel(app, { env: { FORKPOINT_BWRAP: "/no/such/bwrap" } });
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await act(p, "side", [command("echo refused > refused.txt")]);
    await act(p, "side", [command("cat node_modules/dep/index.js > ran.txt")], { approve: true });
    expect((await p.ok.diff({ from: "main", to: "side" })).files).toEqual([
      { path: "ran.txt", status: "added" },
    ]);
    expect(await failure(p.workspace.fork({ name: "stub", mode: "stub" }))).toMatchObject({
      code: "egress_policy_unsupported",
      message: expect.stringContaining("/no/such/bwrap"),
    });
    expect((await p.cli("sandboxes")).stdout).toContain("Scratch commands are not confined");
    expect(await p.ok.threads({ all: true })).toHaveLength(2);
  });
});

describe("the pool", () => {
  linuxTest("is swept after a crash, and the fork's left-out files are saved", async () => {
    const p = await withModel(app);
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await act(p, "side", [command("mkdir dist; echo built > dist/out")]);
    p.model.script({ text: "Thinking", hold: gate().opened });
    const lost = p.workspace.run({ prompt: "Go on.", thread: "side" });
    await expect.poll(() => p.model.requests.length).toBe(3);
    fs.mkdirSync(join((await p.ok.status()).store, "cache/scratch/half-made/files"), { recursive: true });
    await p.killHost();
    await lost;

    await expect.poll(() => pooled(p)).toHaveLength(1);
    expect((await act(p, "side", [command("cat dist/out")]))[0]).toContain("built");
  });

  linuxTest("loses a purged file, and so does what forks keep", async () => {
    const p = await withModel({ "secret.txt": "made-up-secret\n" });
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await act(p, "side", [command("echo secret.txt > .forkpointignore")]);
    const { store } = await p.ok.status();
    const copies = () =>
      fs.readdirSync(store, { recursive: true }).filter((path) => path.endsWith("secret.txt"));
    await p.ok.fork({ name: "other", sandbox: "scratch" });
    expect(copies()).toHaveLength(2);
    p.remove("secret.txt");
    await p.ok.purge({ path: "secret.txt", yes: true });
    expect(copies()).toEqual([]);
    expect((await act(p, "other", [command("cat secret.txt")]))[0]).toContain("No such file");
  });

  test("reuses a directory, and does not trust one that was changed", async () => {
    const p = await withModel(app);
    await p.ok.fork({ name: "a", sandbox: "scratch" });
    const [first] = await pooled(p);
    await p.change({ "app.js": "two\n" });
    await p.ok.fork({ name: "b", sandbox: "scratch" });
    expect(await pooled(p)).toEqual([first]);

    fs.writeFileSync(join((await p.ok.status()).store, "cache/scratch", first, "files/app.js"), "spoiled\n");
    expect((await act(p, "b", [call("read_file", { path: "app.js" })]))[0]).toContain("two");
    expect((await p.ok.diff({ from: "main", to: "b" })).files).toEqual([]);
  });
});

test("a fork that fails leaves no thread and no directory", async () => {
  const p = await project({ "a.txt": "only in the first capture\n" });
  const from = await p.change({});
  await p.change({ "a.txt": "later\n" });
  const bare = await p.open({ sandboxes: [] });
  for (const how of [{}, { sandbox: "scratch" }, { mode: "stub" }] as const) {
    expect((await failure(bare.fork({ from, ...how }))).code).toBe("sandbox_required");
  }

  const { store } = await p.ok.status();
  await p.stopHost();
  const id = blobId(Buffer.from("only in the first capture\n"));
  fs.rmSync(join(store, "objects.git/objects", id.slice(0, 2), id.slice(2)));
  expect((await failure(p.workspace.fork({ from, sandbox: "scratch" }))).code).toBe(
    "snapshot_restore_failed",
  );
  expect((await p.ok.threads({ all: true })).map(({ name }) => name)).toEqual(["main"]);
  expect(await pooled(p)).toEqual([]);
});
