import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { projectRoot } from "../../scripts/bundle.ts";

const read = (path: string) => readFileSync(join(projectRoot, path), "utf8");
const { commands, configuration, keybindings, menus, submenus, views, walkthroughs } = manifest.contributes;
const settings = configuration.flatMap(({ properties }) => Object.entries(properties));

/** The reference's table rows that have this many cells. */
function rows(cells: number, first: RegExp) {
  return read("docs/commands-and-settings.md")
    .split(/\r?\n/)
    .map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim().replace(/^`([^`]*)`$/, "$1")),
    )
    .filter((row) => row.length === cells && first.test(row.join("|")));
}

test("the reference lists every command under its title", () => {
  const documented = rows(3, /^[^|]+\|forkpoint\./).map(([title, command]) => `${command}: ${title}`);
  expect(documented.sort()).toEqual(commands.map(({ command, title }) => `${command}: ${title}`).sort());
});

test("the reference lists every key", () => {
  expect(rows(3, /^forkpoint\./)).toEqual(keybindings.map(({ command, key, mac }) => [command, key, mac]));
});

test("the reference lists every setting with its default, scope and description", () => {
  const withoutLinks = (text: string) => text.replaceAll(/\[(.*?)\]\(command:.*?\)/g, "$1");
  expect(rows(4, /^forkpoint\./)).toEqual(
    settings.map(([name, each]) => [
      name,
      JSON.stringify(each.default),
      each.scope,
      withoutLinks(each.markdownDescription),
    ]),
  );
});

test("a workspace can set only what is harmless", () => {
  expect(settings.filter(([, { scope }]) => scope !== "machine").map(([name]) => name)).toEqual([
    "forkpoint.confirmDeletions",
    "forkpoint.restoreEditors",
    "forkpoint.idleDays",
    "forkpoint.codeLens",
    "forkpoint.reviewMarks",
    // It runs only once the person has allowed it.
    "forkpoint.check",
  ]);
});

test("menus, keys and links name only commands that exist", () => {
  const known = [
    ...commands.map(({ command }) => command),
    ...Object.values(views).flatMap((each) => each.map(({ id }) => `${id}.focus`)),
  ];
  const text = JSON.stringify(manifest.contributes);
  const named = [...text.matchAll(/(?:"command":"|[cC]ommand:)(forkpoint\.[\w.]+)/g)].map(([, id]) => id);
  expect(named.filter((id) => !known.includes(id as string))).toEqual([]);
  expect(Object.keys(menus)).toEqual(expect.arrayContaining(submenus.map(({ id }) => id)));
});

test("the extension's buttons and rows name only commands that it has", () => {
  const source = readdirSync(join(projectRoot, "extension"), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => read(join("extension", path)))
    .join("\n");
  const named = [...source.matchAll(/(?:command(?::| =)|executeCommand\()\s*"forkpoint\.(\w+)"/g)].map(
    ([, name]) => name,
  );
  const inPalette = commands.map(({ command }) => command.replace("forkpoint.", ""));
  expect([...new Set(named)].filter((name) => !inPalette.includes(name as string)).sort()).toEqual([
    "openCodeChange",
    "openCompare",
    "setPrompt",
    "showMore",
    "showThread",
  ]);
});

test("every page of the walkthrough is there", () => {
  const pages = walkthroughs.flatMap(({ steps }) => steps.map(({ media }) => media.markdown));
  expect(pages.filter((path) => !existsSync(join(projectRoot, path)))).toEqual([]);
});

test("the extension's page, which can load nothing from the package, has no picture or link into it", () => {
  expect(read("media/readme.md")).not.toMatch(/\]\((?!https:)/);
});
