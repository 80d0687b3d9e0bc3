import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";

const source = "function check(a) {\n  return a === 1;\n}\n\nfunction other() {\n  return 2;\n}\n";
const edit = (old: string, replacement: string) => call("edit_file", { path: "a.js", old, new: replacement });

test("the agent is told a thread's notes, reads them with their file, adds its own, and keeps its prefix", async () => {
  const p = await withModel({ "a.js": source });
  await p.results([call("list_files", {})]);
  const before = p.last();
  await p.ok.addNote({ path: "a.js", line: 1, text: "must stay constant-time", kind: "constraint" });
  const [read, added] = await p.results([
    call("read_file", { path: "a.js" }),
    call("add_note", { path: "a.js", line: 6, text: "magic" }),
  ]);

  const note = 'constraint on check (a.js:1), by a person on thread "main": must stay constant-time';
  expect(p.model.requests.at(-2).raw).toContain("must stay constant-time");
  expect([read, added]).toEqual([expect.stringContaining(note), "Added the note to other in a.js."]);
  expect(p.last().raw.startsWith(before.raw.slice(0, -2))).toBe(true);
  expect((await p.ok.notes()).find(({ text }) => text === "magic")).toMatchObject({
    symbol: "other",
    author: { type: "agent" },
  });
});

test("among many notes, an edit to a symbol whose note is unread is held back once", async () => {
  const p = await withModel({ "a.js": source, "b.txt": "b" });
  for (let count = 0; count < 20; count++) await p.ok.addNote({ path: "b.txt", text: `filler ${count}` });
  await p.ok.addNote({ path: "a.js", line: 1, text: "must stay constant-time" });

  const held = expect.stringMatching(/Nothing was changed[^]*constant-time/);
  expect(await p.results([edit("2", "3"), edit("===", "=="), edit("===", "==")])).toEqual([
    expect.stringMatching(/^Edited/),
    held,
    held,
  ]);
  expect(await p.results([edit("===", "==")])).toEqual(["Edited a.js at line 2."]);
});

test("the agent finds why an approach was dropped", async () => {
  const p = await withModel();
  await p.ok.fork({ name: "tokens" });
  await p.change({ "jwt.js": "sign" });
  await p.ok.goto({ target: "main" });
  await p.ok.drop({ thread: "tokens", reason: "JWT cannot be revoked" });
  const results = await p.results([
    call("search_history", { query: "JWT" }),
    call("search_knowledge", { query: "zebra" }),
  ]);
  expect(results).toEqual([expect.stringMatching(/"tokens"[^]*cannot be revoked/), "Nothing was found."]);
});
