import { expect, test } from "vitest";
import { failure, project } from "../support/project.ts";
import { check, MARK } from "./check.ts";

const cases = (...names: string[]) =>
  names.map((name, at) => `  it("${name}", () => {\n    expect(parse(${at})).toBe(true);\n  });\n`).join("");
const java = (members: string) => `class Shop {\n${members}}\n`;
const BODY = "{ open(ledger); charge(card, amount); print(receipt); close(ledger); }";
const TILL = `new Till(ledger) {\npublic long read(Card card) ${BODY}\npublic void close() { try { drawer.lock(key); } catch (Jam jam) { alarm.ring(jam.cause()); throw jam; } }\n}`;

test.for<[string, string, string, string]>([
  [
    "a test whose name is corrected among near twins",
    "a.test.ts",
    `describe("parse", () => {\n${cases("accepts a date", `${MARK}acepts a time`, "accepts a zone")}});`,
    `describe("parser", () => {\n${cases("accepts a date", `${MARK}accepts a time`, "accepts a zone", "accepts a week")}});`,
  ],
  [
    "a route among its other methods",
    "a.js",
    `app.get("/users", list);\n${MARK}app.post("/users", add);`,
    `${MARK}app.post("/users", auth, add);\napp.get("/users", list);`,
  ],
  [
    "a heading that is reworded",
    "a.md",
    `# A\n## ${MARK}Set-up\nInstall it with npm, and run the tests.\n## Use\nCall it.`,
    `# A\n## Use\nCall it.\n## ${MARK}Installing\nInstall it with npm, and run the tests.`,
  ],
  [
    "a key that is renamed",
    "a.json",
    `{\n"a": 1,\n${MARK}"timeout": 30\n}`,
    `{\n"a": 1,\n${MARK}"timeoutSeconds": 30\n}`,
  ],
  [
    "a key that makes way for another",
    "a.json",
    `{\n"a": 1,\n${MARK}"strict": true\n}`,
    `{\n"a": 1,\n"noEmit": true\n}`,
  ],
  [
    "a dependency that is replaced",
    "a.json",
    `{"dependencies": {\n${MARK}"lodash": "^4.17.0",\n"vite": "^5.0.0"}}`,
    `{"dependencies": {\n"ramda": "^0.30.0",\n"vite": "^5.0.0"}}`,
  ],
  [
    "a key of one item among equals",
    "a.yml",
    `steps:\n  - name: Test\n    ${MARK}shell: bash\n`,
    `steps:\n  - name: Lint\n    shell: bash\n  - name: Test\n    ${MARK}shell: bash\n`,
  ],
  [
    "a key whose value changes",
    "a.toml",
    `[a]\nport = 1\n[b]\n${MARK}port = 1\n`,
    `[b]\n${MARK}port = 8080\n[a]\nport = 1\n`,
  ],
  [
    "a key that goes while the sibling with its twin is renamed",
    "a.yml",
    `services:\n  web:\n    image: nginx\n    ${MARK}restart: always\n  db:\n    image: postgres\n    restart: always\n`,
    "services:\n  web:\n    image: nginx\n  database:\n    image: postgres\n    restart: always\n",
  ],
  [
    "a rule with another selector",
    "a.css",
    `${MARK}.cart { display: grid; gap: 4px; color: red }\na { color: blue }`,
    `a { color: blue }\n${MARK}.basket { display: grid; gap: 4px; color: red }`,
  ],
  [
    "a method that moves into a nested class",
    "A.java",
    java(`${MARK}void pay(int amount) ${BODY}\n`),
    java(`static class Till {\n${MARK}void pay(int amount) { bank.send(amount); }\n}\n`),
  ],
  [
    "a method that moves, beside a stranger with its tiny body",
    "A.java",
    java(`${MARK}boolean isOpen() { return true; }\n`),
    `${java("")}class Till {\n${MARK}boolean isOpen() { return open; }\n}\nclass Bag {\nboolean isFull() { return true; }\n}`,
  ],
  [
    "a constructor whose body goes to an overload",
    "A.java",
    java(`${MARK}Shop(int amount) ${BODY}\n`),
    java(`Shop(int amount, Card card) ${BODY}\n${MARK}Shop(int amount) { this(amount, null); }\n`),
  ],
  [
    "a function whose body goes two helpers down",
    "a.js",
    `${MARK}function pay(amount) ${BODY}`,
    `function settle(amount) ${BODY}\nfunction safely(amount) { settle(amount); }\n${MARK}function pay(amount) { safely(amount); }`,
  ],
  [
    "a method that is deprecated for an overload with its body",
    "A.java",
    java(`public void ${MARK}pay(int amount) ${BODY}\n`),
    java(
      `public void pay(int amount, Card card) ${BODY}\n@Deprecated(since = "2.0", forRemoval = true)\npublic void ${MARK}pay(int amount) { pay(amount, null); }\n`,
    ),
  ],
  [
    "a method that hands its body to a namesake in another class",
    "A.java",
    java(`${MARK}void pay(int amount) ${BODY}\n`),
    `${java(`${MARK}void pay(int amount) { till.pay(amount); }\n`)}class Till {\nvoid pay(int amount) ${BODY}\n}`,
  ],
  [
    "a function whose body goes to an object that it returns",
    "a.js",
    `${MARK}function pay(amount) ${BODY}`,
    `class Payment {\nthen() ${BODY}\n}\n${MARK}function pay(amount) { return new Payment(amount); }`,
  ],
  [
    "a getter whose work goes to the constructor",
    "A.java",
    java(`Shop(Bank bank) { this.bank = bank; }\n${MARK}Till till() {\nreturn ${TILL};\n}\n`),
    java(`Shop(Bank bank) { this.bank = bank; kept =\n${TILL};\n}\n${MARK}Till till() { return kept; }\n`),
  ],
  [
    "a method whose body goes to a private one",
    "a.js",
    `class A {\n${MARK}pay(amount) ${BODY}\n}`,
    `class A {\n#settle(amount) ${BODY}\n${MARK}pay(amount) { this.#settle(amount); }\n}`,
  ],
  [
    "a method whose body goes to one that ends in a mark",
    "a.rb",
    `def ${MARK}pay(amount)\n${BODY.slice(1, -1)}\nend\n`,
    `def settle!(amount)\n${BODY.slice(1, -1)}\nend\ndef ${MARK}pay(amount)\nsettle!(amount)\nend\n`,
  ],
  [
    "a function that takes in the body of one inside it",
    "a.js",
    `${MARK}function pay(amount) {\nfunction settle(amount) ${BODY}\nif (queue.isEmpty()) settle(amount); else queue.defer(settle, amount, retries);\n}`,
    `${MARK}function pay(amount) ${BODY}`,
  ],
  [
    "a method that is rewritten while its class is renamed",
    "A.java",
    java(`void close() ${BODY}\n${MARK}void scan(Item item) { basket.add(item.code(), prices.of(item)); }\n`),
    `class Store {\nvoid close() ${BODY}\n${MARK}int scan() { return camera.frames().filter(Frame::isSharp).count(); }\n}`,
  ],
  [
    "a stub that is filled in beside a new one-liner",
    "a.ts",
    `class L {\n${MARK}allow(): boolean { return true; }\n}`,
    `class L {\ncounter(): number { return 0; }\n${MARK}allow(): boolean { this.refill(); return this.tokens-- > 0; }\n}`,
  ],
])("a note on %s", async ([, path, before, after]) => {
  await check({ [path]: before }, { [path]: after });
});

const config = [
  "listen 80;",
  "root /srv/www;",
  "",
  "gzip on;",
  "client_max_body_size 20m;",
  "keepalive_timeout 65;",
  "",
  "error_log off;",
];
const twins = ["server one {", "  retry 3;", "}", "server two {", "  retry 3;", "}"];
const edit = (lines: string[], at: number, gone: number, ...added: string[]) =>
  lines.toSpliced(at - 1, gone, ...added);

test.for<[string, string[], [number, number], Record<string, string[]>, string]>([
  ["lines come above", config, [4, 6], { "a.conf": edit(config, 1, 0, "# A", "") }, "a.conf:6-8"],
  [
    "one is edited and one put in",
    config,
    [4, 6],
    { "a.conf": edit(config, 5, 1, "client_max_body_size 50m;", "sendfile on;") },
    "a.conf:4-7",
  ],
  [
    "blank lines are put in, and the last is edited",
    config,
    [4, 6],
    { "a.conf": edit(config, 6, 1, "", "keepalive_timeout 75;") },
    "a.conf:4-7",
  ],
  [
    "its one line is edited",
    config,
    [5, 5],
    { "a.conf": edit(config, 5, 1, "sendfile on;", "client_max_body_size 50m;") },
    "a.conf:6-6",
  ],
  [
    "they move in their file",
    config,
    [4, 6],
    { "a.conf": [...config.slice(3, 6), ...edit(config, 4, 3)] },
    "a.conf:1-3",
  ],
  [
    "they move to another file",
    config,
    [4, 6],
    { "a.conf": edit(config, 4, 3), "b.conf": ["# B", ...config.slice(3, 6)] },
    "b.conf:2-4",
  ],
  [
    "they are indented, with CRLF and a BOM",
    config,
    [4, 6],
    { "a.conf": config.map((line, at) => `${at === 0 ? "\uFEFF" : ""}  ${line}\r`) },
    "a.conf:4-6",
  ],
  ["they are replaced", config, [5, 5], { "a.conf": edit(config, 5, 1, "sendfile on;") }, "orphaned"],
  [
    "a twin comes above",
    twins,
    [5, 5],
    { "a.conf": ["server zero {", "  retry 3;", "}", ...twins] },
    "a.conf:8-8",
  ],
  [
    "it goes, and what followed it closes up to its twin",
    [...twins, ...config],
    [5, 5],
    { "a.conf": [...twins.slice(0, 3), ...config] },
    "orphaned",
  ],
  ["it goes and its twin stays", twins, [2, 2], { "a.conf": twins.slice(3) }, "orphaned"],
  [
    "it is edited and its twin is not",
    twins,
    [2, 2],
    { "a.conf": edit(twins, 2, 1, "  retry 3 always;") },
    "a.conf:2-2",
  ],
])("a note on lines, when %s", async ([, lines, [line, endLine], after, expected]) => {
  const p = await project({ "a.conf": lines.join("\n") });
  await p.ok.addNote({ path: "a.conf", line, endLine, text: "Why" });
  await p.change(Object.fromEntries(Object.entries(after).map(([path, text]) => [path, text.join("\n")])));
  const [note] = await p.ok.notes();
  expect(note.status === "orphaned" ? note.status : `${note.path}:${note.line}-${note.endLine}`).toBe(
    expected,
  );
});

test("a selection holds a note inside a symbol, a line outside all symbols gets one, and the target is known beforehand", async () => {
  const code = 'import "polyfill";\n\nfunction pay() {\n  lock(ledger);\n  charge(card);\n}\n';
  const p = await project({ "a.js": code });
  const target = (line?: number, endLine?: number) => p.ok.previewNote({ path: "a.js", line, endLine });
  expect([await target(1), await target(4), await target(2, 6), await target()]).toMatchObject([
    { symbol: null, line: 1, endLine: 1 },
    { symbol: "pay" },
    { symbol: "pay" },
    { line: null },
  ]);
  expect((await failure(p.workspace.addNote({ path: "a.js", line: 5, endLine: 4, text: "x" }))).code).toBe(
    "invalid_argument",
  );
  expect((await p.cli("note", "add", "a.js:4-5", "In this order")).stdout).toContain("a.js:4-5");
  p.remove("a.js");
  await p.change({ "b.js": `// Pays.\n${code.replace("pay", "settle")}` });
  await p.stopHost();
  expect(await p.ok.notes()).toMatchObject([{ path: "b.js", range: { start: 5, end: 6 }, review: false }]);
});

test("a deleted test's route is not taken for its twin in another test, when the file moves too", async () => {
  const block = (name: string, last: string) =>
    `test("${name}", () => {\n  server.get("/", (request, response) => {\n    requests++;\n    response.sendStatus(500);\n  });\n  ${last};\n});\n`;
  const [first, second] = [
    block("retries", "assert(tries(3))"),
    block("gives up", "rejects(call(url), Timeout)"),
  ];
  const p = await project({ "a.test.js": first + second });
  await p.ok.addNote({ path: "a.test.js", line: 2, text: "Why" });
  p.remove("a.test.js");
  await p.change({ "b.test.js": second });
  expect(await p.ok.notes()).toMatchObject([{ status: "orphaned" }]);
});

test("a key or a line that may be another one is flagged, and notes on lines of one file are judged apart", async () => {
  const table = (name: string, last: string) =>
    `CREATE TABLE ${name} (\n  id INTEGER PRIMARY KEY AUTOINCREMENT,\n  ${last}\n);\n`;
  const list = (last: string) => `one two three four five six\nkept\nred green blue ${last}\n`;
  const p = await project({
    "a.json": '{"dependencies": {\n"left-pad": "^1.0.0",\n"vite": "^5.0.0"}}',
    "a.sql": table("users", "name TEXT"),
    "b.sql": table("users", "name TEXT"),
    "c.txt": list("cyan teal pink"),
  });
  for (const [path, line] of [
    ["a.json", 2],
    ["a.sql", 2],
    ["b.sql", 2],
    ["c.txt", 1],
    ["c.txt", 3],
  ] as const)
    await p.ok.addNote({ path, line, text: `${path}:${line}` });
  await p.change({
    "a.json": '{"dependencies": {\n"zod": "^1.0.0",\n"vite": "^5.0.0"}}',
    "a.sql": table("orders", "total REAL"),
    "b.sql": table("users", "email TEXT"),
    "c.txt": list("grey tan rust plum").replace("six", "six seven"),
  });
  const flagged = (await p.ok.notes()).filter(({ review }) => review);
  expect(flagged.map(({ text }) => text).sort()).toEqual(["a.json:2", "a.sql:2", "c.txt:3"]);
});

test("no start of a secret outlives its purge in the name of an item or in a label", async () => {
  const token = `sk-${"a1B2".repeat(20)}`;
  const p = await project({ "a.json": `[\n{\n"key": "${token}"\n}\n]` });
  await p.ok.addNote({ path: "a.json", line: 2, text: "Why" });
  await p.change({ "a.json": "[]" });
  await p.cli("purge", "--text", token, "--yes");
  const { stdout } = await p.cli("log");
  expect(stdout).toContain("add a note");
  expect(stdout).not.toContain("a1B2");
});

test("compare and symbol history know tests and headings", async () => {
  const p = await project({ "a.test.js": cases("adds"), "a.md": "# A\nOne.\n" });
  await p.ok.capture();
  await p.ok.fork({ name: "more" });
  await p.change({ "a.test.js": cases("adds up", "subtracts"), "a.md": "# A\nTwo.\n" });
  const { threads } = await p.ok.compare({ threads: ["main", "more"] });
  expect(threads[1].symbols.map(({ status, symbol }) => `${status} ${symbol.name}`)).toEqual([
    "modified A",
    "renamed adds up",
    "added subtracts",
  ]);
  expect((await p.cli("compare", "main", "more")).stdout).toContain(
    "renamed adds up in a.test.js (was adds in a.test.js)",
  );
  expect(
    (await p.ok.symbolHistory({ path: "a.test.js", line: 2 })).changes.map(({ change }) => change),
  ).toEqual(["renamed", "added"]);
});

test("compare takes a stub that is filled in for modified, and a new one-liner for added", async () => {
  const p = await project({ "a.ts": "class L {\nallow(): boolean { return true; }\n}\n" });
  await p.ok.capture();
  await p.ok.fork({ name: "more" });
  await p.change({
    "a.ts":
      "class L {\ncounter(): number { return 0; }\nallow(): boolean { this.refill(); return this.tokens-- > 0; }\n}\n",
  });
  const { threads } = await p.ok.compare({ threads: ["main", "more"] });
  expect(threads[1].symbols.map(({ status, symbol }) => `${status} ${symbol.name}`)).toEqual([
    "added counter",
    "modified allow",
  ]);
});

test.for([
  ["an overload", `void pay(int amount) { pay(amount, null); }\nvoid pay(int amount, Card card) ${BODY}\n`],
  ["a helper", `void pay(int sum) { settle(sum); }\nvoid settle(int amount) ${BODY}\n`],
])("a method keeps its history when its body goes to %s", async ([, members]) => {
  const p = await project({ "A.java": java(`void pay(int amount) ${BODY}\n`) });
  await p.ok.capture();
  await p.change({ "A.java": java(members) });
  const { changes } = await p.ok.symbolHistory({ path: "A.java", line: 2 });
  expect(changes.map(({ change }) => change)).toEqual(["edited", "added"]);
});

test("a route that is no more like a new one than like its sibling is in doubt", async () => {
  const route = (name: string) =>
    `app.get("/${name}/:id", async (req, res) => {\n  const row = await db.${name}.find(req.params.id);\n  res.json(row);\n});\n`;
  const outcome = await check(
    { "a.js": route("users") + MARK + route("posts") },
    { "a.js": MARK + route("teams") + route("users") },
  );
  expect(outcome.doubtful).toBe(true);
});
