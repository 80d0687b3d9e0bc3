import { createHash } from "node:crypto";
import { cpSync, readFileSync, rmSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { storeDirectory } from "../../server/store/location.ts";
import { faultyProject } from "../faults/support.ts";
import { startModel } from "../support/model.ts";
import { contentsUnder, modeOf } from "../support/disk.ts";
import { unixTest } from "../support/platform.ts";
import { project } from "../support/project.ts";
import { expectSound, storeOf } from "../support/store.ts";

// The fixture is never made again: every later version must open these very bytes.
const fixture = join(import.meta.dirname, "../fixtures/format-1/store");

unixTest("a store of format 1 opens whole", async () => {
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

// Made by the first release, with what that release answered, and the hash of the request that it sent next on each thread.
const rich = join(import.meta.dirname, "../fixtures/format-1-rich");
// Hits keep their order. Their scores depend on all that is searched, which includes code.
const recorded = JSON.parse(readFileSync(join(rich, "recorded.json"), "utf8"), (key, value) =>
  key === "score" ? expect.any(Number) : value,
);

/** The release that wrote it knew no symbols in Markdown. */
const withoutHeadings = (answer) =>
  JSON.parse(JSON.stringify(answer), (key, value) =>
    key === "symbols" ? value.filter(({ symbol }) => symbol.kind !== "heading") : value,
  );

async function openRich(env = {}) {
  const p = await faultyProject(recorded.files, env);
  const store = storeDirectory(p.env.FORKPOINT_HOME, p.root);
  return {
    ...p,
    async reset() {
      await p.stopHost();
      rmSync(store, { recursive: true, force: true });
      cpSync(join(rich, "store"), store, { recursive: true });
    },
    format: () => JSON.parse(readFileSync(join(store, "store.json"), "utf8")).format,
    async expectSameAnswers() {
      for (const [name, params, value] of recorded.answers)
        expect([name, params, withoutHeadings(await p.ok[name](params))]).toMatchObject([
          name,
          params,
          value,
        ]);
    },
  };
}

test("a rich store of format 1 gives the answers that it gave, and its threads go on with the same requests", async () => {
  // Its threads are pinned to this address.
  const model = await startModel({ port: 24613 });
  onTestFinished(() => model.close());
  const p = await openRich({ ...model.env, FORKPOINT_AUTO_CAPTURE_SECONDS: "0.01" });
  await p.reset();
  await p.expectSameAnswers();
  expect(p.format()).toBe(2);

  model.otherwise("Fine.");
  for (const [thread, hash] of Object.entries(recorded.requests)) {
    await p.ok.run({ thread, prompt: "Go on." });
    expect([thread, createHash("sha256").update(model.requests.at(-1).raw).digest("hex")]).toEqual([
      thread,
      hash,
    ]);
  }
  await p.stopHost();
  await expectSound(p);
});

test.for(["crash", "full"] as const)("its upgrade survives a %s at any write", async (fault) => {
  const p = await openRich({ OPENAI_BASE_URL: "http://127.0.0.1:24613/v1", FORKPOINT_MODEL: "scripted" });
  let at = 1;
  for (let isUpgraded = false; !isUpgraded; at++) {
    await p.reset();
    const { result } = await p.withFault(fault, at, () => p.workspace.threads());
    if (fault === "full") expect(result.ok).toBe(true);
    isUpgraded = p.format() === 2;
    await p.expectSameAnswers();
    await p.ok.capture({ label: "A record of format 2" });
    expect(p.format()).toBe(2);
    await expectSound(p);
  }
  expect(at).toBeGreaterThan(2);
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
