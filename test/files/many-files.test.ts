import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { blobId } from "../../server/store/objects.ts";
import { linuxTest } from "../support/platform.ts";
import { type Project, project } from "../support/project.ts";

/** Enough for the work to be shared out over threads, and for contents to be taken from git. */
const many = Object.fromEntries(
  Array.from({ length: 2100 }, (_, n) => [`many/${n % 30}/${n}.txt`, `file ${n}\n`]),
);

function commitAndPack(p: Project) {
  p.git("init", "-q");
  p.git("config", "filter.upper.clean", "tr a-z A-Z");
  p.git("config", "core.autocrlf", "true");
  p.git("add", ".");
  p.git("commit", "-qm", "Start");
  p.git("repack", "-adq");
}

async function expectStoredExactly(p: Project, paths: string[]) {
  const { store } = await p.ok.status();
  for (const path of paths) expect(await p.captured("main", path)).toBe(p.read(path));
  expect((await p.cli("verify")).code).toBe(0);
  return store;
}

test("a first capture copies from git, holds the true bytes whatever git believes, and stands alone", async () => {
  const special = {
    ".gitattributes": "*.up filter=upper\n",
    ".forkpointignore": "tracked-secret\n",
    "tracked-secret": "made-up secret\n",
    "filtered.up": "lower case\n",
    "crlf.txt": "a\r\nb\r\n",
    "assumed.txt": "old\n",
    "stale.txt": "old\n",
  };
  const p = await project({ ...many, ...special });
  commitAndPack(p);
  p.git("update-index", "--assume-unchanged", "assumed.txt");
  const { atime, mtime } = fs.statSync(p.path("stale.txt"));
  p.write({ "assumed.txt": "new\n", "stale.txt": "new\n", "untracked.txt": "mine\n" });
  fs.utimesSync(p.path("stale.txt"), atime, mtime);
  const inGit = () => fs.readdirSync(p.path(".git"), { recursive: true });
  const before = inGit();
  await delay(50);
  await p.ok.capture();
  expect(inGit()).toEqual(before);
  p.remove(".git");

  const store = await expectStoredExactly(p, [
    "many/0/0.txt",
    "filtered.up",
    "crlf.txt",
    "assumed.txt",
    "stale.txt",
    "untracked.txt",
  ]);
  const repository = fs
    .readdirSync(store)
    .map((name) => join(store, name))
    .find((path) => fs.existsSync(join(path, "objects")));
  const stored = execFileSync(
    "git",
    ["--git-dir", repository, "cat-file", "--batch-all-objects", "--batch-check"],
    { encoding: "utf8" },
  );
  expect(stored).not.toContain(blobId(special["tracked-secret"]));
  // Without the copy, the first hundred would be loose.
  expect(
    fs.existsSync(join(repository, "objects", blobId("file 0\n").slice(0, 2), blobId("file 0\n").slice(2))),
  ).toBe(false);
});

test("it fetches nothing in a partial clone, and does without a damaged pack", async () => {
  for (const harm of ["partial", "damaged"]) {
    const p = await project(many);
    commitAndPack(p);
    const packs = p.path(".git/objects/pack");
    const pack = join(
      packs,
      fs.readdirSync(packs).find((name) => name.endsWith(".pack")),
    );
    if (harm === "damaged") {
      const bytes = fs.readFileSync(pack);
      fs.rmSync(pack);
      fs.writeFileSync(pack, bytes.fill(0, bytes.length - 2000, bytes.length - 1000));
    } else {
      p.git("config", "uploadpack.allowFilter", "true");
      p.git("clone", "-q", "--no-local", "--no-checkout", "--filter=blob:none", ".", "../clone");
      fs.renameSync(p.path(".git"), p.path("../clone/origin"));
      fs.renameSync(p.path("../clone/.git"), p.path(".git"));
      p.git("remote", "set-url", "origin", p.path("../clone/origin"));
    }
    const before = fs.readdirSync(packs);
    await p.ok.capture();
    await expectStoredExactly(p, ["many/0/0.txt", "many/29/2099.txt"]);
    expect(fs.readdirSync(packs)).toEqual(before);
  }
});

test("a sweep on several threads finds each kind of change, also after a restart", async () => {
  const p = await project(many, { env: { FORKPOINT_WATCH: "scan" } });
  await delay(50);
  let last = (await p.ok.capture()).id;
  for (const round of [0, 1, 2]) {
    if (round === 2) await p.stopHost();
    const [edited, added, deleted] = [
      `many/2${round}/${2090 + round}.txt`,
      `many/1${round}/new/a.txt`,
      `many/0/${round * 30}.txt`,
    ];
    p.write({ [edited]: "edited", [added]: "added" });
    p.remove(deleted);
    const { id } = await p.ok.capture();
    expect((await p.ok.diff({ from: last, to: id })).files).toEqual([
      { path: deleted, status: "deleted" },
      { path: added, status: "added" },
      { path: edited, status: "modified" },
    ]);
    last = id;
  }
});

linuxTest("a new sandbox copies from the folder only what its capture holds", async () => {
  const p = await project({
    ...many,
    "edited.txt": "old",
    "gone.txt": "gone",
    "run.sh": "echo ran",
    "private/key": "key",
  });
  fs.chmodSync(p.path("run.sh"), 0o755);
  fs.chmodSync(p.path("private"), 0o700);
  fs.symlinkSync("edited.txt", p.path("link"));
  const { id } = await p.ok.capture();
  p.write({ "edited.txt": "new", "later.txt": "" });
  p.remove("gone.txt");
  const command =
    "cat link gone.txt many/0/0.txt; ./run.sh; stat -c %a private; ls | xargs; find many -type f | wc -l";
  expect((await p.ok.check({ command, threads: [id] }))[0].output).toBe(
    "oldgonefile 0\nran\n700\nedited.txt gone.txt link many private run.sh\n2100\n",
  );
});
