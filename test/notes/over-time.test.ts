import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { helper, placesOf, verify } from "./code.ts";

async function noted(files = { "a.ts": verify() + helper }) {
  const p = await project(files);
  await p.ok.addNote({ path: "a.ts", line: 1, text: "x" });
  const after = async (contents) => {
    await p.change(contents);
    return (await placesOf(p)).x;
  };
  return { p, after };
}

test("an orphan comes back with its symbol, wherever that is", async () => {
  const { p, after } = await noted();
  expect(await after({ "a.ts": helper })).toBe("orphaned");
  expect(await p.ok.notes()).toMatchObject([{ path: "a.ts", symbol: "verify", line: null }]);
  expect(await after({ "a.ts": helper + verify() })).toBe("a.ts:4 verify");
  p.remove("a.ts");
  expect(await after({})).toBe("orphaned");
  expect(await after({ "b.ts": helper })).toBe("orphaned");
  expect(await after({ "c.ts": `\n${verify("matches")}` })).toBe("c.ts:2 matches");
});

test("code that is copied in one capture and deleted in a later one takes its note along", async () => {
  const { after } = await noted();
  expect(await after({ "b.ts": `\n${verify("matches")}` })).toBe("a.ts:1 verify");
  expect(await after({ "other.txt": "" })).toBe("a.ts:1 verify");
  expect(await after({ "a.ts": helper })).toBe("b.ts:2 matches");
});

test("so does a copy in the same file", async () => {
  const { after } = await noted();
  expect(await after({ "a.ts": verify() + helper + verify("matches") })).toBe("a.ts:1 verify");
  expect(await after({ "a.ts": helper + verify("matches") })).toBe("a.ts:4 matches");
});

test("an orphan's candidates stay on their code, and one can be picked", async () => {
  const { p, after } = await noted();
  expect(await after({ "a.ts": helper, "b.ts": `\n${verify()}`, "c.ts": `\n${verify()}` })).toBe("orphaned");
  await p.change({ "c.ts": `\n\n\n${verify()}` });
  const [{ id, candidates }] = await p.ok.notes();
  expect(candidates.map(({ path, line }) => `${path}:${line}`)).toEqual(["b.ts:2", "c.ts:4"]);
  await p.ok.attachNote({ note: id, path: "c.ts", line: 4 });
  expect(await placesOf(p)).toEqual({ x: "c.ts:4 verify" });
});

test("a sibling from the same pattern does not inherit a note, whether it came before the deletion or after", async () => {
  const fetcher = (name: string, table: string) =>
    `export async function fetch${name}(id: string) {\n  const row = await db.${table}.find(id);\n  return parse${name}(row);\n}\n`;
  const [user, order, item] = [
    fetcher("User", "users"),
    fetcher("Order", "orders"),
    fetcher("Item", "items"),
  ];
  const { after } = await noted({ "a.ts": user });
  expect(await after({ "a.ts": user + order })).toBe("a.ts:1 fetchUser");
  expect(await after({ "a.ts": order })).toBe("orphaned");
  expect(await after({ "a.ts": item + order })).toBe("orphaned");
});

const total = (name: string, price: string) =>
  `function ${name}(items) {\n  let sum = 0;\n  for (const item of items) sum += ${price};\n  return Math.round(sum);\n}\n`;
const [net, gross] = [total("net", "item.price"), total("gross", "item.price * 1.2")];

test("a near twin that lived beside deleted code is offered, and its history is its own", async () => {
  const { p, after } = await noted({ "a.ts": net });
  await after({ "a.ts": net + gross });
  expect(await after({ "a.ts": gross })).toBe("orphaned");
  expect(await p.ok.notes()).toMatchObject([{ candidates: [{ symbol: "gross" }] }]);
  const { changes } = await p.ok.symbolHistory({ path: "a.ts", line: 1 });
  expect(changes.map(({ change }) => change)).toEqual(["added"]);
});

test("a deleted route's note does not go to a later one of the same name", async () => {
  const route = (greeting: string) =>
    `app.get("/hello", (request, reply) => {\n  reply.header("vary", "language").send({ greeting: "${greeting}" });\n});\n`;
  const { after } = await noted({ "a.ts": route("hello") });
  expect(await after({ "a.ts": route("salut") + route("hello") })).toBe("a.ts:4 GET /hello");
  expect(await after({ "a.ts": route("salut") })).toBe("orphaned");
});

test("a note that goes to a copy in another class is flagged", async () => {
  const inClass = (name: string) => `class ${name} {\n${net.replace("function ", "")}}\n`;
  const p = await project({ "a.ts": inClass("Cart") });
  await p.ok.addNote({ path: "a.ts", line: 2, text: "x" });
  await p.change({ "a.ts": inClass("Order") + inClass("Cart") });
  await p.change({ "a.ts": inClass("Order") });
  expect(await p.ok.notes()).toMatchObject([{ container: "Order", review: true }]);
});

test("a deleted key's note does not go to the same key of a later sibling", async () => {
  const service = (name: string) => `  ${name}:\n    image: ${name}\n    restart: always\n`;
  const p = await project({ "a.yml": `services:\n${service("web")}` });
  await p.ok.addNote({ path: "a.yml", line: 4, text: "x" });
  await p.change({ "a.yml": `services:\n${service("web")}${service("cache")}` });
  await p.change({ "a.yml": `services:\n${service("cache")}` });
  expect(await placesOf(p)).toEqual({ x: "orphaned" });
});

test.for([
  ["a near twin", net, gross],
  [
    "a route with its tiny body",
    'app.get("/health", (req, res) => res.send("ok"));\n',
    'admin.get("/ping", (req, res) => res.send("ok"));\n',
  ],
])("an orphan does not go to %s in another file", async ([, gone, stranger]) => {
  const { after } = await noted({ "a.ts": gone + helper });
  await after({ "a.ts": helper });
  expect(await after({ "b.ts": stranger })).toBe("orphaned");
});

test("a note that had two likely places is flagged until it is confirmed, whatever is edited next", async () => {
  const { p, after } = await noted({ "a.ts": net });
  const twins = total("gross", "item.price * rate") + total("netPrice", "item.price + fee");
  await after({ "a.ts": twins });
  await after({ "a.ts": twins.replaceAll("round", "floor") });
  const [{ id, status, review }] = await p.ok.notes();
  expect([status, review]).toEqual(["anchored", true]);
  await p.ok.confirmNote({ note: id });
  expect(await p.ok.notes()).toMatchObject([{ review: false }]);
  await p.ok.undo();
  expect(await p.ok.notes()).toMatchObject([{ review: true }]);
});

test("a key that is renamed and named back is no longer flagged", async () => {
  const { p, after } = await noted({ "a.ts": helper, "a.toml": "timeout = 30\n" });
  await p.ok.addNote({ path: "a.toml", line: 1, text: "y" });
  const flagged = async () => (await p.ok.notes()).filter(({ review }) => review).map(({ symbol }) => symbol);
  await after({ "a.toml": "timeouts = 30\n" });
  expect(await flagged()).toEqual(["timeouts"]);
  await after({ "a.toml": "timeout = 30\nretries = 2\n" });
  expect(await flagged()).toEqual([]);
});

test("an orphaned selection is flagged when its text turns up in another file", async () => {
  const lines = "if self.on_update is not None:\n    self.on_update(self)\n";
  const p = await project({ "a.txt": `first\n${lines}` });
  await p.ok.addNote({ path: "a.txt", line: 2, endLine: 3, text: "x" });
  await p.change({ "a.txt": "first\n" });
  await p.change({ "b.txt": `other\n${lines}` });
  expect(await p.ok.notes()).toMatchObject([{ path: "b.txt", review: true }]);
});

test("a copy that is older than the note does not inherit it", async () => {
  const { after } = await noted({ "a.ts": verify() + helper, "b.ts": verify() });
  expect(await after({ "a.ts": helper })).toBe("orphaned");
});

test("a file that is half typed, huge, minified or binary orphans a note at worst", async () => {
  const { after } = await noted();
  const unusable = [
    verify().slice(0, 60),
    "export func",
    "x();\n".repeat(500_000),
    "a=1;".repeat(10_000),
    Buffer.alloc(9),
  ];
  for (const contents of unusable) {
    expect(["orphaned", "a.ts:1 verify"]).toContain(await after({ "a.ts": contents }));
    expect(await after({ "a.ts": helper + verify() })).toBe("a.ts:4 verify");
  }
});

test("saving a file in another encoding moves and flags nothing", async () => {
  const { p, after } = await noted();
  const text = `// café\n${verify()}`.replaceAll("\n", "\r\n");
  for (const bytes of [
    Buffer.from(`\ufeff${text}`, "utf16le"),
    Buffer.from(text, "latin1"),
    `\ufeff${text}`,
  ]) {
    expect(await after({ "a.ts": bytes })).toBe("a.ts:2 verify");
  }
  expect(await p.ok.notes()).toMatchObject([{ review: false }]);
});

test("notes on files follow moves, with and without edits", async () => {
  const guide = Array.from({ length: 20 }, (_, n) => `Step ${n}: turn valve ${n * 7} to the left.\n`).join(
    "",
  );
  const files = {
    "docs/guide.md": guide,
    "docs/a/__init__.py": "",
    "docs/b/__init__.py": "",
    "gone.txt": "old words",
  };
  const p = await project(files);
  for (const path of Object.keys(files)) await p.ok.addNote({ path, text: path });
  fs.renameSync(p.path("docs"), p.path("manual"));
  p.remove("gone.txt");
  await p.change({ "new.txt": "something else" });
  p.remove("manual/guide.md");
  await p.change({ "HOWTO.txt": `Title\n${guide.replace("left", "right")}` });
  expect(await placesOf(p)).toEqual({
    "docs/guide.md": "HOWTO.txt",
    "docs/a/__init__.py": "manual/a/__init__.py",
    "docs/b/__init__.py": "manual/b/__init__.py",
    "gone.txt": "orphaned",
  });
});

test("purging a file orphans its notes and keeps the others", async () => {
  const { p } = await noted({ "a.ts": verify(), "b.ts": helper });
  await p.ok.addNote({ path: "b.ts", line: 1, text: "y" });
  p.remove("a.ts");
  await p.change({ "b.ts": `\n${helper}` });
  await p.ok.purge({ path: "a.ts", yes: true });
  expect(await placesOf(p)).toEqual({ x: "orphaned", y: "b.ts:2 slug" });
  await p.change({ "a.ts": helper + verify() });
  expect((await placesOf(p)).x).toBe("a.ts:4 verify");
});

test("a long chain gives the same notes from a checkpoint, a damaged one, or none", async () => {
  const { p } = await noted();
  for (let n = 1; n <= 24; n++) await p.change({ "a.ts": "\n".repeat(n) + verify(`verify${n}`) });
  const notes = await p.ok.notes();
  expect(notes).toMatchObject([{ line: 25, symbol: "verify24" }]);
  const cache = join((await p.ok.status()).store, "cache", "notes");
  const [checkpoint] = fs.readdirSync(cache);
  for (const harm of [
    () => {},
    () => fs.truncateSync(join(cache, checkpoint), 40),
    () => fs.rmSync(cache, { recursive: true }),
  ]) {
    await p.stopHost();
    harm();
    expect(await p.ok.notes()).toEqual(notes);
  }
});
