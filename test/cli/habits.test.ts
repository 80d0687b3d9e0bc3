import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { linuxTest } from "../support/platform.ts";
import { bin, failure, project, runCli } from "../support/project.ts";

async function withTwoTurns() {
  const p = await withModel({ "index.js": "top\n", "pkg/index.js": "inner\n" });
  for (const name of ["a", "b"]) {
    p.model.script(write(`${name}.txt`, `${name}\n`), "Done.");
    await p.ok.run({ prompt: `Write ${name}` });
  }
  return p;
}

const pathsOf = ({ files }) => files.map(({ path }) => path);

test("THREAD@N names a turn wherever a capture goes, and a thread of that name wins", async () => {
  const p = await withTwoTurns();
  expect((await p.ok.show({ target: "@1" })).capture).toMatchObject({ kind: "turn", label: "Write a" });
  await p.ok.fork({ from: "main@1", name: "idea" });
  expect((await failure(p.workspace.show({ target: "@2" }))).message).toContain("it has 1 turn");
  expect(await p.ok.goto({ target: "main@1" })).toMatchObject({ thread: "main", visiting: true });
  await p.ok.goto({ target: "main" });
  await p.ok.revert({ turn: "@1" });
  expect([p.exists("a.txt"), p.exists("b.txt")]).toEqual([false, true]);
  expect((await p.ok.rewind({ turn: "@2" })).prompt).toBe("Write b");
  await p.ok.rename({ thread: "idea", name: "main@2" });
  expect((await p.ok.show({ target: "main@2" })).thread.name).toBe("main@2");
  expect((await p.cli("chat", "main")).stdout).toMatch(/@1 [^]*@2 /);
});

test("THREAD@N forks, rewinds and shows on that thread, where the turn is inherited", async () => {
  const p = await withTwoTurns();
  const feat = await p.ok.fork({ name: "feat" });
  const parentOf = async (make) => {
    await p.ok.goto({ target: "main" });
    await make();
    return (await p.ok.threads({ all: true })).find(({ current }) => current).parent;
  };
  expect(await parentOf(() => p.ok.fork({ from: "feat@2" }))).toBe(feat.id);
  expect(await parentOf(() => p.ok.rewind({ turn: "feat@2" }))).toBe(feat.id);
  expect((await p.ok.show({ target: "feat@1" })).thread.name).toBe("feat");
});

test("a title is given without the name, outlasts prompts and a restart, and is found", async () => {
  const p = await withTwoTurns();
  const { name } = await p.ok.fork();
  await p.cli("rename", name, "--title", "Walrus work");
  p.model.script("Fine.");
  await p.ok.run({ prompt: "Go on" });
  await p.stopHost();
  expect((await p.ok.searchHistory({ query: "walrus" }))[0].thread).toMatchObject({
    name,
    title: "Walrus work",
  });
  await p.ok.rewind({});
  expect((await p.ok.show({})).thread).toMatchObject({ name: "alternative-1", title: "Walrus work" });
});

test("diff takes one target or none, and paths; show takes a patch", async () => {
  const p = await withTwoTurns();
  p.write({ "pkg/new.js": "new\n", "other.txt": "" });
  expect(pathsOf(await p.ok.diff())).toEqual(["other.txt", "pkg/new.js"]);
  expect(pathsOf(await p.ok.diff({ paths: ["pkg"] }))).toEqual(["pkg/new.js"]);
  expect(pathsOf(await p.ok.diff({ from: "@2" }))).toEqual(["b.txt"]);
  expect(pathsOf(await p.ok.diff({ from: "main" }))).toEqual(["a.txt", "b.txt"]);
  const typed = async (...words: string[]) =>
    (await runCli(["diff", ...words], { cwd: p.root, env: p.env })).stdout.match(/[\w/]+\.(txt|js)/g);
  expect(await typed("--", "pkg")).toEqual(["pkg/new.js"]);
  expect(await typed("other.txt")).toEqual(["other.txt"]);
  expect(await typed(".")).toEqual(["other.txt", "pkg/new.js"]);
  expect(await typed("main", "--", "a.txt")).toEqual(["a.txt"]);
  expect(await typed("-C", p.root, "--", "@1", "@2", "b.txt")).toEqual(["b.txt"]);
  expect((await p.cli("why", "a.txt:1-1")).stdout).toContain("Write a");
  expect((await p.cli("show", "-p", "@1")).stdout).toContain("\n+a\n");
});

test("in a subfolder ./ and ../ are relative to it, a bare path says which it took, and programs see no change", async () => {
  const p = await withTwoTurns();
  const inside = (...args: string[]) => runCli(args, { cwd: p.path("pkg"), env: p.env });
  expect((await inside("cat", "main", "./index.js")).stdout).toBe("inner\n");
  expect((await inside("cat", "main", p.path("index.js"))).stdout).toBe("top\n");
  expect(await inside("cat", "main", "../index.js")).toMatchObject({ stdout: "top\n", stderr: "" });
  expect(await inside("cat", "main", "index.js")).toMatchObject({
    stdout: "top\n",
    stderr: expect.stringContaining("write ./index.js"),
  });
  expect(await inside("-C", p.root, "cat", "main", "./index.js")).toMatchObject({
    stdout: "top\n",
    stderr: "",
  });
  expect((await inside("--json", "cat", "main", "./index.js")).stdout).toContain(btoa("top\n"));
  p.write({ "index.js": "mine", "pkg/index.js": "mine" });
  await inside("restore", "@1", "./index.js");
  expect([p.read("index.js"), p.read("pkg/index.js")]).toEqual(["mine", "inner\n"]);
  p.remove("pkg/index.js");
  expect((await inside("restore", "@1", "index.js")).stderr).toContain("write ./index.js");
  expect((await inside("restore", "@1", "pkg/index.js")).stderr).toBe("");
  expect((await inside("bisect", "true", "--with", "./no.js")).stderr).toContain(
    '"pkg/no.js" is not captured',
  );
});

test("help leads with a dozen verbs, and has all on request", async () => {
  const p = await project();
  const verbs = async (...args: string[]) =>
    (await p.cli("--help", ...args)).stdout.match(/^ {2}[a-z][\w-]+/gm);
  expect(await verbs()).toHaveLength(12);
  expect(await verbs("--all")).toEqual(expect.arrayContaining(["  purge", "  bisect"]));
});

linuxTest.for([
  [
    "fish",
    `function forkpoint; $NODE $BIN $argv; end; forkpoint completion fish | source; complete -C "forkpoint goto $TYPED"`,
  ],
  [
    "zsh",
    `forkpoint() { $NODE $BIN "$@" }; compdef() {}; compadd() { print -rl -- \${(P)2} }; eval "$(forkpoint completion zsh)"; words=(forkpoint goto "$TYPED"); CURRENT=3; _forkpoint`,
  ],
])("%s completes a thread from nothing, and from a word with an escaped space", async ([shell, script]) => {
  const p = await project();
  await p.ok.fork({ name: "an idea; ls" });
  const complete = (TYPED: string) => {
    const env = { ...p.env, NODE: process.execPath, BIN: bin, TYPED };
    return execFileSync(shell, ["-c", script], { cwd: p.root, env, encoding: "utf8" }).trim().split("\n");
  };
  expect(complete("")).toEqual(expect.arrayContaining(["main", "an idea; ls"]));
  expect(complete("an\\ i")).toEqual(["an idea; ls"]);
});

linuxTest("bash completes verbs, flags and threads, and a terminal gets a pager", async () => {
  const p = await project({ "long.txt": "line\n".repeat(200) });
  await p.ok.fork({ name: "an idea; ls" });
  const run = (program: string, args: string[], env = {}) =>
    execFileSync(program, args, { cwd: p.root, env: { ...p.env, ...env }, encoding: "utf8" });
  const complete = (...words: string[]) =>
    run("bash", [
      "-c",
      `forkpoint() { "${process.execPath}" "${bin}" "$@"; }; eval "$(forkpoint completion bash)"; COMP_WORDS=(forkpoint "$@"); COMP_CWORD=$#; _forkpoint; echo "\${COMPREPLY[@]}"`,
      "-",
      ...words,
    ]).trim();
  expect([
    complete("bis"),
    complete("goto", "--ch"),
    complete("goto", "an"),
    complete("goto", "--git", "c"),
  ]).toEqual(["bisect", "--chat-only", "an\\ idea\\;\\ ls", "carry"]);
  expect(complete("goto", "an\\ i")).toBe("an\\ idea\\;\\ ls");

  const paged = join(p.base, "paged");
  const through = (PAGER: string) =>
    run("script", ["-qec", `stty rows 24; "${process.execPath}" "${bin}" cat main long.txt`, "/dev/null"], {
      PAGER,
      TERM: "xterm",
    });
  expect(through("false").match(/line/g)).toHaveLength(200);
  through(`wc -l > ${paged}`);
  expect(run("cat", [paged]).trim()).toBe("200");
});
