import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { onDisk } from "../support/disk.ts";
import { linuxTest, unixTest } from "../support/platform.ts";
import { bin, failure, type Project, project } from "../support/project.ts";

/** Starts the project's host through a command that limits it, and gives the folder as the host sees it. */
async function startHostUnder(p: Project, wrapper: string[]) {
  const [command, ...args] = [...wrapper, process.execPath, bin, "-C", p.root, "status"];
  execFileSync(command, args, { env: { ...p.env, ROOT: p.root } });
  return `/proc/${(await p.ok.status()).host.pid}/root${p.root}`;
}

/** Root reads and writes everything, unless it gives up the power to. */
const boundByPermissions =
  process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

const namespace = ["unshare", "--user", "--map-root-user", "--mount"];
const inNamespace = (setUp: string) => [...namespace, "sh", "-c", `${setUp} && exec "$@"`, "sh"];
const hasNamespaces = spawnSync(namespace[0], [...namespace.slice(1), "true"]).status === 0;

linuxTest(
  "what cannot be read or written is listed and left alone, and is captured once it can be",
  async () => {
    const p = await project({ open: "old", secret: "old", "closed/a": "old", "fixed/a": "old" });
    await startHostUnder(p, boundByPermissions);
    const first = await p.change({});
    p.write({ open: "new", secret: "new", "closed/a": "new", "fixed/a": "new" });
    const setModes = (modes) => Object.entries(modes).map(([path, mode]) => fs.chmodSync(p.path(path), mode));
    setModes({ secret: 0, closed: 0, fixed: 0o555 });

    const unreadable = ["closed", "secret"].map((path) => ({ path, reason: "unreadable" }));
    expect(await p.ok.capture()).toMatchObject({ skipped: unreadable });
    expect((await p.ok.goto({ target: first })).kept).toEqual([
      unreadable[0],
      { path: "closed/a", reason: "unreadable" },
      { path: "fixed/a", reason: "unwritable" },
      unreadable[1],
    ]);

    setModes({ secret: 0o644, closed: 0o755, fixed: 0o755 });
    expect(p.files()).toEqual({ open: "old", secret: "new", "closed/a": "new", "fixed/a": "new" });
    expect(await p.ok.capture()).toMatchObject({ skipped: [], changed: 3 });
    expect((await p.ok.status()).watching).toEqual({ mode: "watch" });
  },
);

unixTest("under a strict umask a file that everyone could read comes back so", async () => {
  const p = await project({ "bin/run": "script" });
  fs.chmodSync(p.path("bin/run"), 0o755);
  await startHostUnder(p, ["sh", "-c", 'umask 077 && exec "$@"', "sh"]);
  const first = await p.change({});
  p.remove("bin");
  await p.ok.goto({ target: first });
  expect(onDisk(p.root)).toEqual({ "bin/run": "755 script" });
  expect((await p.ok.capture()).created).toBe(false);
});

describe.skipIf(!hasNamespaces)("in a namespace of its own", () => {
  test("a full disk fails a goto clearly, and leaves the folder as it was", async () => {
    const p = await project();
    const root = await startHostUnder(p, inNamespace('mount -t tmpfs -o size=1m tmpfs "$ROOT"'));
    const write = (path: string, bytes) => fs.writeFileSync(`${root}/${path}`, bytes);
    const early = Array.from({ length: 70 }, (_, n) => `early ${n}`);
    for (const path of early) write(path, "past");
    write("large", randomBytes(400_000));
    write("spared", "past");
    const past = onDisk(root);
    const first = await p.change({});
    for (const path of [...early, "large", "only now"]) write(path, "now");
    write("spared", randomBytes(400_000));
    const now = onDisk(root);

    expect(await failure(p.workspace.goto({ target: first }))).toMatchObject({ code: "disk_full" });
    expect(onDisk(root)).toEqual(now);
    fs.rmSync(`${root}/spared`);
    await p.ok.goto({ target: first });
    expect(onDisk(root)).toEqual(past);
  });

  test.each([
    ["no watches left", "echo 3 > /proc/sys/user/max_inotify_watches"],
    ["no watchers left", "echo 0 > /proc/sys/user/max_inotify_instances"],
    ["network or virtual file system", 'mount -t devpts devpts "$ROOT/mounted"'],
  ])("it scans, and status says: %s", async (reason, setUp) => {
    const p = await project({ "a/1": "", "b/1": "", "c/1": "", "d/1": "", "mounted/1": "" });
    await startHostUnder(p, inNamespace(setUp));
    const first = await p.change({});
    expect((await p.ok.status()).watching).toEqual({ mode: "scan", reason: expect.stringContaining(reason) });
    p.write({ "a/2": "", "d/2": "", "e/1": "" });
    expect((await p.ok.goto({ target: first })).changes).toHaveLength(3);
  });

  test("without a watcher, an editor's notes still follow a move that is not captured", async () => {
    const code = "export function verify() {}\n";
    const p = await project({ "a.ts": code });
    await startHostUnder(p, inNamespace("echo 0 > /proc/sys/user/max_inotify_instances"));
    await p.ok.addNote({ path: "a.ts", line: 1, text: "x" });
    fs.renameSync(p.path("a.ts"), p.path("b.ts"));
    expect(await p.ok.fileNotes({ path: "b.ts", unsaved: `\n${code}` })).toMatchObject([{ line: 2 }]);
  });
});
