import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeInto } from "../../scripts/files.ts";
import { openRepository } from "../../server/repository/repository.ts";
import { folderForTest } from "../support/disk.ts";

function setUp() {
  const base = folderForTest();
  const env = { PATH: process.env.PATH, HOME: join(base, "home"), GIT_CONFIG_NOSYSTEM: "1" };
  const write = (path, text) => writeInto(base, path, text);
  write("home/.gitconfig", "[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n");
  write("top/sub/dir/a.txt", "a");
  const git = (...args) =>
    execFileSync("git", args, { cwd: join(base, "top"), env, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = () => {
    git("commit", "--allow-empty", "-m", "c");
    return git("rev-parse", "HEAD");
  };
  const open = (path, more = {}) => openRepository(join(base, path), { ...env, ...more });
  return { base, write, git, commit, open };
}

const texts = (rules) => rules.excludes.map(({ bytes, prefix }) => [prefix, String(bytes)]);

test("HEAD follows a repository through its whole life, seen from a subfolder", () => {
  const { base, git, commit, open } = setUp();
  const repository = open("top/sub/dir");
  expect(repository.head()).toBeUndefined();
  git("init");
  expect(repository.head()).toEqual({ commit: null, branch: "main" });
  const first = commit();
  expect(repository.head()).toEqual({ commit: first, branch: "main" });
  git("switch", "-c", "fix/größe");
  const second = commit();
  git("pack-refs", "--all");
  expect(repository.head()).toEqual({ commit: second, branch: "fix/größe" });
  git("switch", "main");
  expect(repository.head()).toEqual({ commit: first, branch: "main" });
  git("switch", "--detach", second);
  expect(repository.head()).toEqual({ commit: second, branch: null });
  rmSync(join(base, "top/.git"), { recursive: true });
  expect(repository.head()).toBeUndefined();
});

test("a linked worktree and a submodule each have their own HEAD", () => {
  const { base, git, commit, open } = setUp();
  git("init");
  const first = commit();
  git("worktree", "add", "-b", "side", "../linked");
  git("-c", "protocol.file.allow=always", "submodule", "add", join(base, "top"), "module");
  commit();
  expect(open("linked").head()).toEqual({ commit: first, branch: "side" });
  expect(open("top/module").head()).toEqual({ commit: first, branch: "main" });
});

test("rules come weakest first, and are renewed only when one of them changes", async () => {
  const { write, git, open } = setUp();
  git("init", "--template=");
  write("home/.config/git/ignore", "default");
  write("top/.git/info/exclude", "local");
  write("top/.gitignore", "top");
  write("top/sub/.gitignore", "middle");
  const repository = open("top/sub/dir");
  const rules = await repository.rulesFor("");
  expect(texts(rules)).toEqual([
    ["sub/dir/", "default"],
    ["sub/dir/", "local"],
    ["sub/dir/", "top"],
    ["dir/", "middle"],
  ]);
  expect(await repository.rulesFor("")).toBe(rules);

  git("config", "--global", "include.path", "later");
  expect(await repository.rulesFor("")).toBe(rules);
  write("home/mine", "chosen");
  write("home/later", "[core]\nexcludesFile = ~/mine\nignoreCase\n");
  const renewed = await repository.rulesFor("");
  expect(texts(renewed)[0]).toEqual(["sub/dir/", "chosen"]);
  expect(renewed.ignoreCase).toBe(true);
});

test("a rule above that ignores the folder itself is dropped, and its neighbours stay", async () => {
  const { write, git, open } = setUp();
  git("init", "--template=");
  write("top/.gitignore", "*\r\n.env\r\n/sub/\r\n");
  expect(texts(await open("top/sub/dir").rulesFor(""))).toEqual([["sub/dir/", ".env\n"]]);
});

test("tracked paths follow the index, whatever GIT_DIR says, and start no monitor", async () => {
  const { base, write, git, open } = setUp();
  git("init");
  git("init", "../other");
  git("init", "sub/nested");
  git("add", "sub/dir");
  const repository = open("top/sub", { GIT_DIR: join(base, "other/.git"), GIT_INDEX_FILE: join(base, "x") });
  const rules = await repository.rulesFor("");
  expect(await rules.tracked()).toEqual(["dir/a.txt"]);
  write("top/sub/dir/a.txt", "staged again");
  git("add", "sub/dir");
  expect(await repository.rulesFor("")).toBe(rules);

  write("top/sub/dir/b\nc.txt", "b");
  git("add", "sub/dir");
  git("config", "core.fsmonitor", `touch ${join(base, "ran")}`);
  const renewed = await repository.rulesFor("");
  expect(renewed).not.toBe(rules);
  expect(await renewed.tracked()).toEqual(["dir/a.txt", "dir/b\nc.txt"]);
  expect(await (await repository.rulesFor("nested")).tracked()).toEqual([]);
  expect(await repository.rulesFor("dir")).toBeUndefined();
  expect(existsSync(join(base, "ran"))).toBe(false);
});
