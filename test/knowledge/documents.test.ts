import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/disk.ts";
import { call } from "../support/model.ts";
import { act, withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";

function documents(p, files: Record<string, string | Uint8Array>) {
  const folder = join(p.base, "docs");
  writeFiles(folder, files);
  return folder;
}

unixTest("documents are ranked and cited, and other files are listed as skipped", async () => {
  const p = await project({ "notes/limits.ts": "export const retryBudget = 3;\n" });
  const folder = documents(p, {
    "api.md": "# Paging\n\nCursors never expire.\n\n# Retries\n\nA failed request is retried with backoff.\n",
    "faq.txt": "Every request needs a key. A request is logged. Send a request.\n",
    "scan.pdf": "%PDF-1.4 retried",
    "blob.dat": Buffer.from(Array.from({ length: 999 }, (_, at) => (at * 7) % 256)),
    ".env": "RETRIED=secret",
  });
  fs.symlinkSync(folder, join(folder, "loop"));
  expect((await p.ok.addKnowledge({ path: folder })).skipped).toEqual([
    { path: `${folder}/.env`, reason: "hidden" },
    { path: `${folder}/scan.pdf`, reason: "not_text" },
    { path: `${folder}/blob.dat`, reason: "not_text" },
  ]);
  expect((await p.ok.addKnowledge({ path: p.path("notes") })).sources).toEqual([folder, "notes"]);

  const hits = await p.ok.searchKnowledge({ query: "How do we retry failing requests?" });
  expect(hits[0]).toMatchObject({ path: `${folder}/api.md`, line: 5, heading: "Retries" });
  expect(hits.map(({ path }) => path)).toContain("notes/limits.ts");
  expect((await p.cli("knowledge", "search", "cursor")).stdout).toBe(
    `${folder}/api.md:1\n  # Paging\n\n  Cursors never expire.\n`,
  );

  await p.ok.removeKnowledge({ path: folder });
  expect(await p.ok.searchKnowledge({ query: "cursor" })).toEqual([]);
});

test("a fork searches the revision of its fork point, unless it asks for today's", async () => {
  const p = await withModel({ "a.txt": "a" });
  const search = async (thread: string) =>
    (await act(p, thread, [call("search_knowledge", { query: "rate limit" })]))[0];
  await p.ok.capture();
  const folder = documents(p, { "api.md": "The rate limit is sixty." });
  await p.ok.addKnowledge({ path: folder });
  await p.ok.fork({ name: "at-once", sandbox: "scratch" });
  expect(await search("main")).toMatch(/api\.md:1.*sixty/s);
  const from = (await p.ok.status()).capture;

  documents(p, { "api.md": "The rate limit is ninety." });
  await p.ok.fork({ name: "later", sandbox: "scratch" });
  await p.ok.fork({ from, name: "pinned", sandbox: "scratch" });
  await p.ok.fork({ from, name: "current", sandbox: "scratch", knowledge: "current" });
  for (const thread of ["main", "current", "later"]) expect(await search(thread)).toContain("ninety");

  fs.rmSync(folder, { recursive: true });
  await p.stopHost();
  expect(await search("pinned")).toContain("sixty");
  await p.ok.fork({ from: "pinned", name: "grandchild" });
  for (const thread of ["at-once", "grandchild"]) expect(await search(thread)).toContain("sixty");
  expect(await search("current")).not.toMatch(/sixty|ninety/);
  expect(await p.ok.knowledge({ thread: "main" })).toMatchObject({
    documents: [],
    skipped: [{ reason: "missing" }],
  });
  expect((await p.ok.knowledge({})).pinned).toBe("grandchild");
});

test("a missing source, and one that is too large, are refused and change nothing", async () => {
  const p = await project();
  expect((await failure(p.workspace.addKnowledge({ path: "nowhere" }))).code).toBe("not_found");
  expect((await failure(p.workspace.removeKnowledge({ path: "nowhere" }))).code).toBe("not_found");
  const folder = documents(p, Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [`${number}.txt`, ""])));
  for (const name of fs.readdirSync(folder)) fs.truncateSync(join(folder, name), 9 * 2 ** 20);
  expect((await failure(p.workspace.addKnowledge({ path: folder }))).code).toBe("limit_exceeded");
  expect((await p.ok.knowledge({})).revision).toBeNull();
});

test("a regenerated turn has the documents that were added just before the original", async () => {
  const p = await withModel({ "a.txt": "a" });
  await p.ok.capture();
  await p.ok.addKnowledge({ path: documents(p, { "api.md": "The rate limit is sixty." }) });
  p.model.script("First.", "Second.");
  await p.ok.run({ prompt: "Look it up" });
  await p.ok.regenerate();
  expect((await p.ok.knowledge()).documents).toHaveLength(1);
});
