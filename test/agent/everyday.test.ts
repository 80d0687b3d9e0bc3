/** What prompts, models and projects ordinarily do, that a tool could trip over. */
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { call, command } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";

const read = (path: string, range = {}) => call("read_file", { path, ...range });
const write = (path: string) => call("write_file", { path, content: "new\n" });
const edit = (path: string, old: string) => call("edit_file", { path, old, new: "edited" });
const numbered = (count: number) => Array.from({ length: count }, (_, at) => `line ${at + 1}.\n`).join("");
const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

test("an @ that names no file of the folder is sent as text", async () => {
  const p = await withModel({ "a.ts": "attached" });
  p.model.otherwise("Done.");
  const prompt =
    "Import Button from @/components/Button, not @../x.ts, @.git/config, @C:\\x, @a\0b or @types/node";
  await p.ok.run({ prompt });
  expect(p.last().prompt).toBe(prompt);
  await p.ok.edit({ prompt: `${prompt} @a.ts` });
  expect(p.last().prompt).toContain("attached");
});

test("a file that was seen only in part is not written over until all of it was", async () => {
  const p = await withModel({
    long: numbered(3000),
    mentioned: numbered(3000),
    wide: "x".repeat(50_000),
    short: numbered(9),
  });
  const results = await p.results(
    [
      read("long"),
      write("long"),
      edit("long", "line 7.\n"),
      write("long"),
      write("mentioned"),
      read("wide"),
      write("wide"),
    ],
    { prompt: "See @mentioned" },
  );
  expect([1, 3, 4, 6].map((at) => results[at])).toEqual(
    matching(/only part.*line 2001/, /only part/, /only part/, /only part.*line 1\./),
  );
  expect(p.read("mentioned")).toBe(numbered(3000));

  await p.results([
    read("long", { start_line: 2001 }),
    write("long"),
    read("short"),
    read("short", { end_line: 2 }),
    write("short"),
  ]);
  expect([p.read("long"), p.read("short")]).toEqual(["new\n", "new\n"]);
});

test("a glob takes the brackets of a folder's name as they are, and its own as a pattern", async () => {
  const paths = ["app/(shop)/[...slug]/+page.ts", "app/(shop)/cart.ts", "app/shop.ts", "t/{{name}}/a.py"];
  const p = await withModel(Object.fromEntries(paths.map((path) => [path, ""])));
  const globs = ["app/(shop)/**", "**/[...slug]/+page.{ts,js}", "t/{{name}}/*", "app/[rs]hop.ts"];
  const results = await p.results(globs.map((glob) => call("list_files", { glob })));
  expect(results).toEqual([`${paths[0]}\n${paths[1]}`, paths[0], paths[3], paths[2]]);
});

test("numbers and booleans in quotes are taken, and an edit names the character that it missed", async () => {
  const p = await withModel({
    a: "1\n2\n1\n",
    nbsp: "it’s\nprice:\u00a010\n",
    quotes: "say “hi”\n",
    tabs: "\tx = 1\n",
  });
  const results = await p.results([
    read("a", { start_line: "2", end_line: "2" }),
    call("edit_file", { path: "a", old: "1", new: "3", all: "true" }),
    read("a", { start_line: "two" }),
    edit("nbsp", "price: 10"),
    edit("quotes", 'say "hi"'),
    edit("tabs", "  x = 1"),
  ]);
  expect(results).toEqual(
    matching(
      /^2\n/,
      /^Edited/,
      /Invalid arguments/,
      /no-break space \(U\+00A0\)/,
      /curly quote \(U\+201C\)/,
      /tabs/,
    ),
  );
  expect(p.read("a")).toBe("3\n2\n3\n");
});

test("a change to a hard-linked file says that its other name keeps the old text", async () => {
  const p = await withModel({ a: "old", b: "old" });
  for (const name of ["a", "b"]) fs.linkSync(p.path(name), p.path(`${name}-link`));
  expect(await p.results([edit("a", "old"), write("b")])).toEqual(matching(/hard-linked/, /hard-linked/));
  expect([p.read("a-link"), p.read("b-link")]).toEqual(["old", "old"]);
});

test("each AGENTS.md from the top of the repository down to the folder is sent, and none above that", async () => {
  const p = await withModel({
    "AGENTS.md": "Outside.",
    "repo/AGENTS.md": "\uFEFFTop.\r\n",
    "repo/packages/AGENTS.md": "Middle.",
    "repo/packages/web/AGENTS.md": "Own.",
  });
  execFileSync("git", ["init", "-q"], { cwd: p.path("repo") });
  const inner = await p.open({}, p.path("repo/packages/web"));
  p.model.otherwise("Done.");
  for (const prompt of ["One", "Two"]) await inner.run({ prompt });
  expect(p.last().raw.match(/(Outside|Top|Middle|Own)\./g)).toEqual(["Top.", "Middle.", "Own."]);
});

unixTest("no command waits for an editor, and progress reaches the model as its last frame", async () => {
  const p = await withModel({}, { env: { EDITOR: "sleep 600;", GIT_EDITOR: "sleep 600;" } });
  const conflict = [
    "git init -qb main; git config user.name Test; git config user.email test@example.invalid; git config core.editor 'sleep 600;'",
    "commit() { echo $1 > f; git add f; git commit -qm $1; }",
    "commit base; git checkout -qb side; commit side; git checkout -q main; commit main; git rebase side; echo both > f; git add f",
  ];
  const progress = String.raw`echo start; for n in $(seq 2000); do printf '\033[32mDownloading %d of 2000\033[0m\r' $n; done; printf '\nend\r\n'`;
  const [, rebased, shown] = await p.results(
    [
      command(conflict.join("\n")),
      command("git rebase --continue", { timeout_seconds: 20 }),
      command(progress),
    ],
    { approve: true },
  );
  expect(rebased).toMatch(/Successfully rebased[^]*Exit code 0/);
  expect(shown).toBe("start\nDownloading 2000 of 2000\nend\n[Exit code 0]");
});
