import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { bin, failure, project } from "../support/project.ts";
import { cloned, text } from "./cloned.ts";

const files = { "a.txt": text(), "b.txt": text({ 5: "b" }) };

unixTest(
  "a branch is based on the tip's HEAD, follows the repository's rules, and touches nothing else",
  async () => {
    const attributes = { ".gitattributes": "*.up filter=upper\n", "left-out.txt": "kept" };
    const settings = ["core.autocrlf=true", "filter.upper.clean=tr a-z A-Z", "commit.gpgSign=true"];
    const p = cloned(
      await project(),
      { ...files, ...attributes },
      ...settings.flatMap((each) => ["-c", each]),
    );
    const base = p.git("rev-parse", "HEAD").trim();
    p.git("init", "nested");
    p.write({
      "a.txt": text({ 1: "mine" }, "\r\n"),
      "-é\n.up": "shout",
      "nested/own.txt": "own",
      "run.sh": "run",
    });
    p.write({
      ".git/info/exclude": ".env\n.forkpointignore\n",
      ".env": "key",
      ".forkpointignore": "left-out.txt",
    });
    p.remove("b.txt");
    fs.chmodSync(p.path("run.sh"), 0o755);
    fs.symlinkSync("a.txt", p.path("link"));
    const tip = (await p.ok.capture()).id;
    p.git("add", "run.sh");
    p.git("commit", "--no-gpg-sign", "-m", "Later");
    p.write({ ".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n" });
    fs.chmodSync(p.path(".git/hooks/reference-transaction"), 0o755);
    const [folder, repository] = [p.files(), p.gitFiles()];

    const exported = await p.ok.exportBranch({ thread: tip, branch: "ideas/one" });
    expect(exported).toMatchObject({ base, commits: [{ subject: "main" }], untracked: ["-é\n.up", "link"] });
    expect(exported.files.map(({ path, status }) => `${status} ${path}`)).toEqual([
      "added -é\n.up",
      "modified a.txt",
      "deleted b.txt",
      "added link",
      "added run.sh",
    ]);
    expect(p.git("rev-parse", "ideas/one~").trim()).toBe(base);
    expect(p.git("show", "ideas/one:a.txt", "ideas/one:-é\n.up")).toBe(`${text({ 1: "mine" })}SHOUT`);
    expect(p.git("ls-tree", "ideas/one", "link", "run.sh")).toMatch(/^120000 .*\n100755 /);
    expect(p.files()).toEqual(folder);
    expect(p.gitFiles()).toMatchObject(repository);
    expect(p.git("fsck", "--strict", "--no-dangling")).toBe("");
  },
);

test("each turn that is not committed yet becomes a commit that names its agent and quotes no prompt", async () => {
  const p = cloned(await withModel(), files);
  async function turn(...steps) {
    p.model.script(...steps, "Private answer.");
    await p.ok.run({ prompt: "Private prompt", model: "scripted" });
  }
  await turn(write("committed.txt", "zero"));
  p.commit();
  await turn(write("one.txt", "one"));
  await turn();
  p.teammate({ "b.txt": "theirs" });
  p.pull();
  await turn(write("two.txt", "two"));
  await p.change({ "a.txt": "by hand" });

  await p.ok.exportBranch({ thread: "main", branch: "turns", commits: "turns", message: "Count" });
  const log = p
    .git("log", "--reverse", "--name-only", "--format=%B", "HEAD..turns")
    .split("\n")
    .filter(Boolean);
  const trailer = expect.stringMatching(/^Assisted-by: \w+ \(scripted\)$/);
  expect(log).toEqual([
    "Count (1/3)",
    trailer,
    "one.txt",
    "Count (2/3)",
    trailer,
    "two.txt",
    "Count (3/3)",
    "a.txt",
  ]);

  await p.ok.exportBranch({ thread: "main", branch: "whole" });
  expect(p.git("log", "--format=%B", "HEAD..whole").split("\n").filter(Boolean)).toEqual(["main", trailer]);
  expect(p.git("diff", "turns", "whole")).toBe("");
});

test("an export needs a repository and a new name, but no commit and no identity", async () => {
  const anonymous = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) =>
      ["NAME", "EMAIL"].map((part) => [`GIT_${role}_${part}`, undefined]),
    ),
  );
  const p = await project(files, { env: anonymous });
  await p.ok.capture();
  const refusal = async (branch: string) => failure(p.workspace.exportBranch({ thread: "main", branch }));
  expect((await refusal("first")).message).toContain("not in a git repository");
  p.git("init", "-b", "main");
  p.git("config", "user.useConfigOnly", "true");
  await p.ok.exportBranch({ thread: "main", branch: "first" });
  expect(p.git("log", "--format=%an", "--name-only", "first")).toBe("Forkpoint\n\na.txt\nb.txt\n");

  const branches = p.git("show-ref");
  for (const branch of ["first", "first/below", "main", "two words", "-f", "HEAD", "a..b"]) {
    expect((await refusal(branch)).code, branch).toBe("invalid_argument");
  }
  expect(p.git("show-ref")).toBe(branches);
});

test("a patch from a subfolder applies byte for byte, and adds nothing to the repository", async () => {
  const p = cloned(await project(), { "app/a.txt": text(), "app/gone.txt": "gone", "lib/b.txt": "b" });
  const changes = {
    "app/a.txt": Buffer.from(text({ 2: "café" }), "latin1"),
    "app/new.bin": Buffer.of(0, 255, 1),
  };
  p.write({ ...changes, "lib/b.txt": "not in the folder" });
  p.remove("app/gone.txt");
  await (await p.open({}, p.path("app"))).capture();
  const repository = p.gitFiles();
  const patch = execFileSync(process.execPath, [bin, "-C", p.path("app"), "patch", "main"], { env: p.env });
  expect(p.gitFiles()).toEqual(repository);

  const origin = join(p.base, "origin");
  execFileSync("git", ["apply", "--index"], { cwd: origin, env: p.env, input: patch });
  for (const [path, bytes] of Object.entries(changes))
    expect(fs.readFileSync(join(origin, path))).toEqual(bytes);
  const status = execFileSync("git", ["status", "--short"], { cwd: origin, env: p.env, encoding: "utf8" });
  expect(status).toBe("M  app/a.txt\nD  app/gone.txt\nA  app/new.bin\n");
});

test("where git joins a name's accents, as on macOS, a file saved with them apart is the same file", async () => {
  const [joined, apart] = ["caf\u00e9.txt", "cafe\u0301.txt"];
  const p = cloned(await project(), { [joined]: text() }, "-c", "core.precomposeUnicode=true");
  p.remove(joined);
  await p.change({ [apart]: text({ 1: "mine" }) });
  const { files: exported } = await p.ok.exportBranch({ thread: "main", branch: "idea" });
  expect(exported).toEqual([{ path: joined, status: "modified" }]);
});

test.for(["--skip-worktree", "--assume-unchanged"])(
  "a file marked %s is exported as the base has it",
  async (mark) => {
    const p = cloned(await project(), { ...files, "db.conf": "password=\n" });
    p.git("update-index", mark, "db.conf");
    await p.change({ "db.conf": "password=made-up\n", "a.txt": "changed\n" });
    expect((await p.ok.exportBranch({ thread: "main", branch: "out" })).files).toEqual([
      { path: "a.txt", status: "modified" },
    ]);
    expect(p.git("show", "out:db.conf")).toBe("password=\n");
  },
);
