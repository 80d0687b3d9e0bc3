import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { projectRoot } from "../../scripts/bundle.ts";
import { errorCodes } from "../../server/protocol/errors.ts";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { project } from "../support/project.ts";
import { operationsPage } from "./operations-page.ts";

const read = (path: string) => readFileSync(join(projectRoot, path), "utf8");
const pages = readdirSync(join(projectRoot, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const manual = ["README.md", ...pages];

function example(page: string, language: string) {
  return read(page).split(`\`\`\`${language}\n`)[1].split("```")[0];
}

function anchorsOf(page: string) {
  return [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("the reference is what the table of operations says", async () => {
  await expect(operationsPage()).toMatchFileSnapshot("../../docs/operations.md");
});

test("every error code is explained", () => {
  const page = read("docs/cli-and-library.md");
  expect(errorCodes.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});

test("the README lists every page", () => {
  expect(pages.filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test("every link leads to a file, and to a heading in it", () => {
  const broken = manual.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(projectRoot, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("every npm script that the manual names exists", () => {
  const named = manual.flatMap((page) =>
    [...read(page).matchAll(/npm run ([\w:]+)/g)].map(([, name]) => name),
  );
  expect(named.filter((name) => !(name in manifest.scripts))).toEqual([]);
});

test("the library example runs", async () => {
  const p = await project({ "a.txt": "a" });
  mkdirSync(join(p.base, "node_modules"));
  symlinkSync(projectRoot, join(p.base, "node_modules/forkpoint"), "junction");
  writeFileSync(join(p.base, "example.mjs"), example("docs/cli-and-library.md", "js"));
  const { stdout } = await promisify(execFile)(process.execPath, ["../example.mjs"], {
    cwd: p.root,
    env: p.env,
  });
  expect(stdout).toBe("On experiment\n");
});

test("the command line example runs", async () => {
  const p = await withModel({ "store.js": "sqlite\n" });
  p.model.otherwise(({ results }) => (results.length > 0 ? { text: "Done." } : write("postgres.js", "pg\n")));
  for (const line of example("docs/cli-and-library.md", "sh").trim().split("\n")) {
    const words = [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
    expect(await p.cli(...words.slice(1)), line).toMatchObject({ code: 0 });
  }
  expect(p.files()).toEqual({ "store.js": "sqlite\n" });
  expect(await p.ok.threads({ all: true })).toContainEqual(
    expect.objectContaining({ name: "try-postgres", status: "abandoned", reason: "Needs a server in CI" }),
  );
});
