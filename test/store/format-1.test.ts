import { cpSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { storeDirectory } from "../../server/store/location.ts";
import { contentsUnder, modeOf } from "../support/disk.ts";
import { project } from "../support/project.ts";
import { expectSound, storeOf } from "../support/store.ts";

// The fixture is never made again: every later version must open these very bytes.
const fixture = join(import.meta.dirname, "../fixtures/format-1/store");

test("a store of format 1 opens whole", async () => {
  const p = await project();
  await p.stopHost();
  cpSync(fixture, storeDirectory(p.env.FORKPOINT_HOME, p.root), { recursive: true });

  expect(await p.ok.status()).toMatchObject({ thread: "main", warnings: [], undo: "drop casual" });
  expect(await p.ok.threads({ all: true })).toMatchObject([
    { name: "casual", status: "abandoned", reason: "Too casual." },
    { name: "main", status: "active" },
  ]);
  await expectSound(p);

  const shared = { ".gitignore": ".env\nreference/\n", "run.sh": "#!/bin/sh\n", "private.txt": "for me\n" };
  const greeter = (word: string) =>
    `export function greet(name: string) {\n  return \`${word}, \${name}\`;\n}\n`;
  const [start] = await p.ok.timeline();
  const [formal] = (await p.ok.forkPoints({ thread: "main", limit: 1 })).map(({ id }) => id);

  await p.ok.goto({ target: start.id });
  expect(p.files()).toEqual({ ...shared, "src/greet.ts": greeter("Hello") });
  expect([modeOf(p.path("private.txt")), modeOf(p.path("run.sh")) & 0o100]).toEqual([0o600, 0o100]);
  expect(readlinkSync(p.path("link"))).toBe("run.sh");
  expect((await p.ok.show({ target: start.id })).skipped).toContainEqual({
    path: "token.txt",
    reason: "purged",
  });

  await p.ok.goto({ target: formal });
  expect(p.files()).toEqual({ ...shared, "README.md": "# Greeter\n", "src/greet.ts": greeter("Good day") });

  await p.ok.goto({ target: "casual" });
  expect(p.read("src/wave.ts")).toBe("export const wave = true;\n");
  expect((await p.ok.conversation()).turns.map(({ prompt, items }) => [prompt, items.at(-1)])).toMatchObject([
    ["Add a README.", { text: "I wrote the README." }],
    ["Make it casual.", { text: "It waves now." }],
  ]);
  expect(await p.ok.notes()).toMatchObject([
    { text: "Keep it polite.", symbol: "greet", status: "anchored" },
  ]);
  expect(await p.ok.searchKnowledge({ query: "greetings" })).toMatchObject([{ path: "reference/style.md" }]);
});

test("a store from a newer version is refused and not touched", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.capture();
  const { directory } = await storeOf(p);
  await p.stopHost();
  writeFileSync(join(directory, "store.json"), '{"format": 3}');
  writeFileSync(join(directory, "tmp_of_format_3"), "");
  const before = contentsUnder(directory);
  for (const verb of ["capture", "repair"]) {
    expect(JSON.parse((await p.cli(verb, "--json")).stdout).error.code).toBe("store_too_new");
  }
  expect(contentsUnder(directory)).toEqual(before);
});
