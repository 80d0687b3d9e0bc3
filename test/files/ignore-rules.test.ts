import { execFileSync } from "node:child_process";
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseIgnoreFile } from "../../server/base/gitignore.ts";
import { listFiles } from "../../server/files/trees.ts";
import { directoryWith } from "../support/directory.ts";
import { unixTest } from "../support/platform.ts";

const folders = ["", "a/", "a/b/", "a/b/a/", "B/", "é/", "x y/"];
const names = ["c", "ab", "C", "a.o", "B.O", ".h", "é.o", "#c", "!c", "c ", "[c]", "*", "-", "]", "c\\"];
const paths = folders.flatMap((folder) => names.map((name) => folder + name));

const piece = fc.constantFrom(
  "a",
  "b",
  "c",
  "B",
  "C",
  ".o",
  "é",
  "x y",
  "*",
  "*",
  "?",
  "??",
  "/",
  "/",
  " ",
  "\\ ",
  "#",
  "\\#",
  "\\!",
  "[a-c]",
  "[A-C]",
  "[B]",
  "[[:upper:]]",
  "[!a]",
  "[^b-c]",
  "[]-]",
  "[c",
  "[c-a]",
  "[[:lower:]]",
  "[[:punct:]c]",
  "[[:no:]]",
  "[\\]]",
  "\\[c]",
  "\\*",
  "\\\\",
  "\\",
  "/**/",
);
const line = fc
  .tuple(
    fc.constantFrom("", "", "", "!", "!", "/", "!/", "**/", "*/"),
    fc.array(piece, { minLength: 1, maxLength: 3 }),
    fc.constantFrom("", "", "", "/", "/**", "/*", "  "),
  )
  .map((parts) => parts.flat().join(""))
  // Git's own versions differ on a `**` that follows other characters.
  .filter((text) => !/[^/!]\*\*/.test(text));
const ignoreFile = fc
  .tuple(fc.constantFrom("", "\ufeff"), fc.array(line, { maxLength: 6 }), fc.constantFrom("\n", "\r\n"))
  .map(([mark, lines, ending]) => mark + lines.join(ending));

test.each(["false", "true"])(
  "a capture holds what git lists, with core.ignoreCase %s",
  async (ignoreCase) => {
    const d = await directoryWith(Object.fromEntries(paths.map((path) => [path, ""])));
    const git = (...args: string[]) =>
      execFileSync("git", args, { cwd: d.root, env: d.env, encoding: "utf8" });
    git("init", "-q");
    git("config", "core.excludesFile", `${d.base}/global`);
    git("add", "a/b/a.o", "B/c");
    git("config", "core.ignoreCase", ignoreCase);
    // To a git that ignores case, the untracked B/C is the tracked B/c.
    fs.rmSync(d.path("B/C"));
    const ruleFiles = [".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude", "../global"];

    await fc.assert(
      fc.asyncProperty(fc.tuple(...ruleFiles.map(() => ignoreFile)), async (texts) => {
        d.write(Object.fromEntries(ruleFiles.map((file, at) => [file, texts[at]])));
        const listed = git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
          .split("\0")
          .slice(0, -1);
        const captured = (await listFiles(d.objects, (await d.directory.snapshot()).tree)).map(
          ({ path }) => path,
        );
        expect(captured.sort()).toEqual(listed.sort());
        for (const path of ["c", "a/b/a.o", "a/b/a/c", "é/é.o"]) {
          expect(await d.directory.leftOut(path)).toBe(listed.includes(path) ? undefined : "ignored");
        }
      }),
      { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 60) },
    );
  },
);

const utf16 = Buffer.from("\ufeff*.log\r\ncafé\r\n", "utf16le");

test.each([
  ["UTF-16", utf16],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
  ["lines that end in CR", "*.log\rcafé\r"],
])(".forkpointignore may be saved as %s", async (_, rules) => {
  const d = await directoryWith({ ".forkpointignore": rules, "a.log": "", café: "", other: "" });
  expect((await d.directory.snapshot()).skipped.map(({ path }) => path)).toEqual(["a.log", "café"]);
});

test("a pattern of many wildcards does not take exponential time", () => {
  const [pattern] = parseIgnoreFile(Buffer.from(`${"**/*a*a*a*a*a*a*a*a*a*a*b*/".repeat(10)}c`), "sensitive");
  expect(pattern.matches(Array(40).fill(`${"a".repeat(200)}b`), "a".repeat(200))).toBe(false);
});

test("leftOut judges paths that do not exist yet, before any snapshot", async () => {
  const d = await directoryWith({ ".gitignore": "dist/\n*.key\n", big: "12345" }, { maxFileBytes: 4 });
  const paths = [
    "dist/deep/new.js",
    "new/deep/id.key",
    "new/file",
    ".git/config",
    "x/.GIT/y",
    "big",
    "big/inner",
  ];
  expect(await Promise.all(paths.map((path) => d.directory.leftOut(path)))).toEqual([
    "ignored",
    "ignored",
    undefined,
    "repository",
    "refused_name",
    "too_large",
    undefined,
  ]);
});

unixTest("rules from above hold inside a nested repository, except for what it tracks", async () => {
  const d = await directoryWith({ ".gitignore": "*.o", "lib/kept.o": "", "lib/built.o": "", "lib/own": "" });
  execFileSync("sh", ["-c", "git init -q && git add kept.o && echo own > .git/info/exclude"], {
    cwd: d.path("lib"),
    env: d.env,
  });
  expect(Object.keys(await d.textOf(await d.directory.snapshot()))).toEqual([".gitignore", "lib/kept.o"]);
});
