import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onDisk, stamps } from "../support/disk.ts";
import { unixTest } from "../support/platform.ts";
import { failure, type Project, project, succeeding } from "../support/project.ts";

const paths = (skips, wanted: string) =>
  skips.filter(({ reason }) => reason === wanted).map(({ path }) => path);

function commitAll(p: Project, folder = ".") {
  p.git("-C", folder, "init", "-q");
  p.git("-C", folder, "add", "-A");
  p.git("-C", folder, "commit", "-qm", "Commit");
}

test("nested repositories and submodules have their files restored and their git data left, and a worktree is left alone", async () => {
  const p = await project({ "top.txt": "top", "../library/lib.txt": "lib" });
  commitAll(p);
  commitAll(p, "../library");
  p.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", join(p.base, "library"), "submodule");
  p.git("worktree", "add", "-q", "worktree");
  p.write({ "nested/n.txt": "n", "unborn/u.txt": "u", "apart/a.txt": "a", ".hg/store": "", ".jj/repo": "" });
  commitAll(p, "nested");
  p.git("init", "-q", "unborn");
  p.git("init", "-q", "--separate-git-dir", "data", "apart");
  const before = p.files();
  const first = await p.ok.capture();
  const gitData = [
    ".git",
    ".hg",
    ".jj",
    "apart/.git",
    "data",
    "nested/.git",
    "submodule/.git",
    "unborn/.git",
  ];
  expect(paths(first.skipped, "repository")).toEqual(gitData);
  expect(paths(first.skipped, "worktree")).toEqual(["worktree"]);

  const gitStamps = () =>
    Object.entries(stamps(p.root)).filter(([path]) => /(^|\/)(\.git|data)(\/|$)/.test(path));
  const untouched = gitStamps();
  p.write({ "nested/n.txt": "2", "submodule/lib.txt": "2", "worktree/top.txt": "2", "apart/new.txt": "2" });
  p.remove("unborn/u.txt");
  await p.ok.goto({ target: first.id });
  expect(p.files()).toEqual({ ...before, "worktree/top.txt": "2" });
  await p.ok.undo();
  expect(p.read("submodule/lib.txt")).toBe("2");
  expect(gitStamps()).toEqual(untouched);
});

test("a folder that becomes a git directory is left out from then on, and goto does not write into it", async () => {
  const p = await project({ "mirror/config": "# mine\n" });
  const first = await p.change({});
  p.git("init", "-q", "--bare", "mirror");
  p.write({ "a.txt": "new" });
  const untouched = stamps(p.path("mirror"));
  expect((await p.ok.goto({ target: first })).kept).toEqual([
    { path: "mirror/config", reason: "repository" },
  ]);
  expect(stamps(p.path("mirror"))).toEqual(untouched);
});

test("in a subfolder of a repository the rules above apply, and siblings are untouched", async () => {
  const p = await project({
    ".gitignore": "*.log\n/packages/app/dist/\n/a.txt\n",
    "packages/.gitignore": "app/tmp\n",
    "packages/app/a.txt": "a",
    "packages/app/run.log": "",
    "packages/app/dist/out.js": "",
    "packages/app/tmp": "",
    "packages/other/b.txt": "b",
  });
  p.git("init", "-q");
  const app = succeeding(await p.open({}, p.path("packages/app")));
  const first = await app.capture();
  expect(paths(first.skipped, "ignored")).toEqual(["dist", "run.log", "tmp"]);

  p.write({ "packages/app/a.txt": "changed", "packages/other/b.txt": "changed" });
  await app.goto({ target: first.id });
  expect([p.read("packages/app/a.txt"), p.read("packages/other/b.txt")]).toEqual(["a", "changed"]);
});

test("goto leaves HEAD, refs and the index alone after a commit and a staged hunk", async () => {
  const p = await project({ "a.txt": "one\n" });
  commitAll(p);
  const first = await p.change({});
  await p.change({ "a.txt": "two\n" });
  p.git("commit", "-qam", "Two");
  p.write({ "a.txt": "three\n" });
  p.git("add", "a.txt");
  const untouched = stamps(p.path(".git"));

  await p.ok.goto({ target: first });
  expect(p.read("a.txt")).toBe("one\n");
  expect(stamps(p.path(".git"))).toEqual(untouched);
});

unixTest("git's variables, filters, hooks and line ending settings have no effect", async () => {
  const p = await project({ ".gitattributes": "* text=auto filter=lfs ident\n", "a.txt": "$Id$\r\nmixed\n" });
  const alarm = join(p.base, "alarm");
  const hooks = join(p.base, "hooks");
  fs.mkdirSync(hooks);
  for (const hook of ["pre-commit", "post-checkout", "reference-transaction"]) {
    fs.writeFileSync(join(hooks, hook), `#!/bin/sh\ntouch ${alarm}\n`, { mode: 0o755 });
  }
  p.git("init", "-q");
  p.git("init", "-q", "--bare", "../decoy");
  fs.writeFileSync(
    join(p.env.HOME, ".gitconfig"),
    `[core]\nautocrlf = true\nhooksPath = ${hooks}\n[commit]\ngpgsign = true\n[init]\ntemplateDir = ${hooks}\n` +
      `[user]\nuseConfigOnly = true\n[filter "lfs"]\nclean = touch ${alarm}\nsmudge = touch ${alarm}\nrequired = true\n`,
  );
  const decoy = join(p.base, "decoy");
  const env = {
    GIT_DIR: decoy,
    GIT_WORK_TREE: p.base,
    GIT_INDEX_FILE: join(decoy, "index"),
    GIT_OBJECT_DIRECTORY: join(decoy, "objects"),
  };
  const [before, untouched] = [onDisk(p.root), stamps(decoy)];
  const client = succeeding(await p.open({ env }));
  const first = await client.capture();
  p.remove("a.txt");
  await client.goto({ target: first.id });

  expect(onDisk(p.root)).toEqual(before);
  expect(stamps(decoy)).toEqual(untouched);
  expect(fs.existsSync(alarm)).toBe(false);
});

test("tracked paths are captured in spite of a rule, as git's index and exclude files change", async () => {
  const p = await project({
    ".gitignore": "build/\n*.env\n",
    "build/keep/a": "",
    "build/b": "",
    "x.env": "",
    y: "",
  });
  p.git("init", "-q");
  const ignored = async () => paths((await p.ok.capture()).skipped, "ignored");
  expect(await ignored()).toEqual(["build", "x.env"]);

  p.git("add", "-f", "build/keep/a", "x.env");
  expect(await ignored()).toEqual(["build/b"]);
  p.write({ "build/keep/a": "edited", "build/keep/new": "" });
  expect(await p.ok.capture()).toMatchObject({ changed: 1 });

  p.write({ ".git/info/exclude": "y\n", ".forkpointignore": "x.env\n" });
  expect(await ignored()).toEqual(["build/b", "build/keep/new", "x.env", "y"]);
  p.git("rm", "-qf", "--cached", "build/keep/a");
  expect(await ignored()).toEqual(["build", "x.env", "y"]);
});

test("a git directory is refused as the folder", async () => {
  const p = await project();
  p.git("init", "-q", "--bare");
  expect(await failure(p.workspace.capture())).toMatchObject({ code: "invalid_argument" });
});
