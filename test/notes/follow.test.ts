import { describe, expect, test } from "vitest";
import { check, MARK } from "./check.ts";

/** How to write a function of `items` and `limit` in each language, from a few statements. */
interface Dialect {
  extension: string;
  define: (name: string, statements: string[]) => string;
  file?: (functions: string) => string;
  call?: (name: string, argument: string) => string;
}

const braces = (head: (name: string) => string) => (name: string, statements: string[]) =>
  `${head(name)} {\n${statements.map((statement) => `  ${statement};\n`).join("")}}\n`;
const indented = (statements: string[]) => statements.map((statement) => `    ${statement}\n`).join("");
const inClass = (functions: string) => `class Shop {\n${functions}}\n`;

const dialects: Dialect[] = [
  { extension: "ts", define: braces((name) => `export function ${name}(items: Item[])`) },
  { extension: "tsx", define: braces((name) => `const ${name} = (items: Item[]) =>`) },
  { extension: "js", define: braces((name) => `function ${name}(items)`) },
  { extension: "py", define: (name, statements) => `def ${name}(items):\n${indented(statements)}` },
  { extension: "java", define: braces((name) => `void ${name}(List<Item> items)`), file: inClass },
  {
    extension: "go",
    define: braces((name) => `func ${name}(items []Item)`),
    file: (all) => `package shop\n${all}`,
  },
  { extension: "rs", define: braces((name) => `pub fn ${name}(items: &[Item])`) },
  { extension: "c", define: braces((name) => `void ${name}(struct item *items)`) },
  { extension: "cpp", define: braces((name) => `void Shop::${name}(const Items& items)`) },
  { extension: "cs", define: braces((name) => `public void ${name}(Item[] items)`), file: inClass },
  { extension: "rb", define: (name, statements) => `def ${name}(items)\n${indented(statements)}end\n` },
  { extension: "php", define: braces((name) => `function ${name}($items)`), file: (all) => `<?php\n${all}` },
  { extension: "sh", define: braces((name) => `${name}()`), call: (name, argument) => `${name} ${argument}` },
];

describe.each(dialects)(
  "in .$extension",
  ({ extension, define, file = (all) => all, call = (f, x) => `${f}(${x})` }) => {
    const steps = (...pairs: string[]) => pairs.map((pair) => call(...(pair.split(" ") as [string, string])));
    const pay = steps("lock ledger", "charge card", "print receipt", "notify bank", "unlock ledger");
    const edited = [...pay.slice(0, 2), ...steps("audit trail"), ...pay.slice(3)];
    const ship = steps("weigh parcel", "stamp label", "book courier");
    const other = define("restock", steps("count shelves", "order supplies"));
    const [a, b] = [`shop.${extension}`, `lib/till.${extension}`];
    const of = (...functions: string[]) => file(functions.join("\n"));
    const before = { [a]: of(define(`${MARK}pay`, pay), other) };

    test("a note survives lines above, reordering and an edit", async () => {
      const outcome = await check(before, {
        [a]: of(other, define("ship", ship), define(`${MARK}pay`, edited)),
      });
      expect(outcome.found).toBe("name");
    });

    test("a rename", async () => {
      expect((await check(before, { [a]: of(define(`${MARK}settle`, pay), other) })).found).toBe("code");
    });

    test("a rename, an edit and a move to another file at once", async () => {
      const outcome = await check(before, {
        [a]: of(other),
        [b]: of(define("ship", ship), define(`${MARK}settle`, edited)),
      });
      expect(outcome.found).toBe("similarity");
    });

    test("a move of its file", async () => {
      expect((await check(before, { [b]: before[a] })).found).toBe("file");
    });

    test("its name going to a new function", () =>
      check(before, { [a]: of(define("pay", ship), other, define(`${MARK}settle`, edited)) }));

    test("a split, which it names", async () => {
      const rest = [pay[0], ...steps("transact items"), pay[4]];
      const outcome = await check(before, {
        [a]: of(define("transact", pay.slice(1, 4)), define(`${MARK}pay`, rest), other),
      });
      expect(outcome.extracted).toEqual(["transact"]);
    });

    test("it is orphaned when something else takes its function's place", () =>
      check(before, { [a]: of(define("ship", ship), other) }));
  },
);

describe("symbols of one name", () => {
  const save = (body: string, mark = "") => `  ${mark}save(row) {\n    ${body}\n  }\n`;
  const [disk, cloud] = ["return fs.writeFile(this.path, row);", "return this.bucket.upload(row.key);"];
  const classes = { "a.js": `class A {\n${save(disk)}}\nclass B {\n${save(cloud, MARK)}}\n` };

  test("A.save and B.save are told apart when the classes swap places", () =>
    check(classes, { "a.js": `class B {\n${save(`log(); ${cloud}`, MARK)}}\nclass A {\n${save(disk)}}\n` }));

  test("also when their code is the same", () =>
    check(
      { "a.js": `class A {\n${save(disk)}}\nclass B {\n${save(disk, MARK)}}\n` },
      { "a.js": `class B {\n${save(`log(); ${disk}`, MARK)}}\nclass A {\n${save(`log(); ${disk}`)}}\n` },
    ));

  test("B.save does not pass its note to A.save", () =>
    check(classes, { "a.js": `class A {\n${save(disk)}}\nclass B {}\n` }));

  test("nor to a new, unrelated save", () =>
    check(classes, {
      "a.js": `class A {\n${save(disk)}}\nclass B {}\nclass C {\n${save("cache.set(row.id, Date.now());")}}\n`,
    }));

  test("a method moves to another class", () =>
    check(classes, { "a.js": `class A {\n${save(disk)}}\nclass B {}\nclass C {\n${save(cloud, MARK)}}\n` }));

  const byId = "void save(int id) { store.put(id, cache.get(id)); }";
  const byName = (mark: string, more = "") =>
    `void ${mark}save(String name${more}) { index.add(name.trim()); }`;

  test("an overload keeps its note through reordering and a new signature", () =>
    check(
      { "A.java": `class A {\n${byId}\n${byName(MARK)}\n}` },
      { "A.java": `class A {\n${byName(MARK, ", boolean force")}\n${byId}\n}` },
    ));

  test("a deleted overload orphans its note", () =>
    check({ "A.java": `class A {\n${byId}\n${byName(MARK)}\n}` }, { "A.java": `class A {\n${byId}\n}` }));

  test("also beside one much like it, in a file that is renamed", () => {
    const ok = (head: string, more: string) =>
      `Res ${head} { return build(body, new Builder().code(200).message("OK")${more}.build()); }\n`;
    const kept = ok("ok(Object body, Headers all)", ".headers(all)");
    return check(
      { "A.java": `class A {\n${ok(`${MARK}ok(Object body)`, "")}${kept}}` },
      { "B.java": `class A {\n${kept}}` },
    );
  });

  test("two functions that swap names keep their own notes", () =>
    check(
      { "a.py": `def ${MARK}low(a, b):\n    return a + b\n\ndef high(a, b):\n    return a * b\n` },
      { "a.py": `def low(a, b):\n    return a * b\n\ndef ${MARK}high(a, b):\n    return a + b\n` },
    ));

  test("a one-liner keeps its note when its name goes to a new one", () =>
    check(
      { "a.ts": `function ${MARK}total(a: number, b: number) { return a + b; }\n` },
      {
        "a.ts": `function total(a: number, b: number) { return a * b; }\nfunction ${MARK}sum(a: number, b: number) { return a + b; }\n`,
      },
    ));

  test("a stub that is filled in keeps its note when another stub appears", () =>
    check(
      { "a.py": `def ${MARK}load(path):\n    raise NotImplementedError\n` },
      {
        "a.py": `def ${MARK}load(path):\n    return json.loads(read(path))\n\ndef dump(path):\n    raise NotImplementedError\n`,
      },
    ));
});

test("a formatter changes nothing", async () => {
  const outcome = await check(
    { "a.js": `function ${MARK}greet(name){if(!name)return 'hi';return 'hi '+name}` },
    {
      "a.js": `// Formatted.\nfunction ${MARK}greet(\n  name,\n) {\n  if (!name) {\n    return "hi";\n  }\n  return "hi " + name;\n}\n`,
    },
  );
  expect(outcome.found).toBeUndefined();
});

test("a function that is rewritten under its name keeps its note", () =>
  check(
    { "a.js": `function ${MARK}sort(list) { for (const x of list) bubble(x, list.length); }` },
    { "a.js": `\nasync function ${MARK}sort(options, stream) { await stream.pipe(new Merger(options)); }` },
  ));

test("a function becomes an arrow function in a file that becomes TypeScript", () =>
  check(
    { "a.js": `function ${MARK}area(r) {\n  return Math.PI * r * r;\n}\n` },
    { "a.ts": `\nexport const ${MARK}area = (r: number): number => Math.PI * r * r;\n` },
  ));

test("a method follows its class from Java to Kotlin", () =>
  check(
    { "Disc.java": `class Disc {\n  double ${MARK}area(double r) {\n    return Math.PI * r * r;\n  }\n}\n` },
    {
      "Disc.kt": `\nclass Disc {\n  fun ${MARK}area(r: Double): Double {\n    return Math.PI * r * r\n  }\n}\n`,
    },
  ));

test("a function that moves as it is takes its note along, though a new one takes its place", () => {
  const main = `function ${MARK}main() { const options = parse(process.argv); serve(options.port, options.root); }\n`;
  return check(
    { "a.js": main },
    { "a.js": "function main() { render(document.body); }\n", "old.js": `\n${main}` },
  );
});

test("a deleted file's note does not go to a new file that only has a function of that name", () =>
  check(
    {
      "commands/add.js": `function ${MARK}run(args) { for (const path of args.paths) index.stage(path, readFile(path)); index.save(); }\n`,
    },
    {
      "commands/ping.js":
        'function run(args) { const socket = connect(host, 443); socket.once("ready", () => print(clock.elapsed())); }\n',
    },
  ));

test("a small method that turns up in another class with other code is in doubt", async () => {
  const printing = (name: string, parts: string) =>
    `class ${name} {\n@Override\npublic String ${MARK}toString() { return String.format(${parts}); }\n}\n`;
  const stayer = "class Base { int cost() { return 1; } }\n";
  const outcome = await check(
    {
      "A.java":
        stayer +
        printing("Parent", '"%s > ", evaluator').replace(
          "@",
          "boolean matches(Node node) { return evaluator.test(node.parent()); }\n@",
        ),
    },
    {
      "A.java":
        stayer +
        printing("Prefix", '"%s", tag').replace(
          "@",
          "int length(Text all, int from) { while (all.has(from)) from++; throw new Eof(); }\n@",
        ),
    },
  );
  expect(outcome.doubtful).toBe(true);
});

test("a class, a type and a constant follow renames", async () => {
  const text = (names: string[]) =>
    `const ${names[0]} = 30 * 1000;\ninterface ${names[1]} { id: string; price: number }\nclass ${names[2]} { add(item) { this.items.push(item); } }\n`;
  const [before, after] = [
    ["TIMEOUT", "Item", "Cart"],
    ["DEADLINE", "Product", "Basket"],
  ];
  for (const index of [0, 1, 2]) {
    const marked = (names: string[]) => text(names.with(index, MARK + names[index]));
    await check({ "a.ts": marked(before) }, { "a.ts": `\n${marked(after)}` });
  }
});

test("callers tell which of two look-alikes a function became", () =>
  check(
    { "a.js": `function ${MARK}a(x) { return clean(x); }\n`, "use.js": "function run() { return a(1); }\n" },
    {
      "b.js": "function b(x) { return clean(x); }\n",
      "c.js": `function ${MARK}c(x) { return clean(x); }\n`,
      "use.js": "function run() { return c(1); }\n",
    },
  ));

test("copies that cannot be told apart orphan the note, and are its candidates", async () => {
  const text = "function hash(x) { return mix(x, SEED) ^ rotate(x, 7); }\n";
  const outcome = await check(
    { "a.js": MARK + text, "z.js": "" },
    { "b.js": `\n${text}`, "c.js": `\n${text}`, "z.js": "" },
  );
  expect(outcome.candidates.map(({ path }) => path).sort()).toEqual(["b.js", "c.js"]);
});

test("two copies merged into one both lead to it", () => {
  const text = (mark: string) =>
    `def ${mark}slug(title):\n    return re.sub(PUNCTUATION, "-", title.lower())\n`;
  return Promise.all([
    check(
      { "a.py": text(MARK), "b.py": text("") },
      { "a.py": "", "b.py": "", "text.py": `import re\n${text(MARK)}` },
    ),
    check(
      { "a.py": text(""), "b.py": text(MARK) },
      { "a.py": "", "b.py": "", "text.py": `import re\n${text(MARK)}` },
    ),
  ]);
});

describe("among tests that were written from one pattern", () => {
  const written = (name: string, ...own: string[]) =>
    [
      `def test_${name}(client):`,
      "session = open_session(client, retries=3)",
      ...own,
      "response = session.send(request)",
      "assert response.finished and session.idle\n",
    ].join("\n    ");
  const stayer = written("upload", "request = upload(photo)");
  const download = [
    "request = download(archive)",
    "request.resume(offset)",
    "assert archive.size > offset",
    "archive.unpack(into=folder)",
  ];
  const before = { "a.py": stayer + MARK + written("download", ...download) };

  test("a deleted one's note does not go to the new one in its place, which is offered", async () => {
    const outcome = await check(before, {
      "a.py":
        stayer +
        written(
          "redirect",
          "request = redirect(mirror)",
          "mirror.limit_hops(5)",
          "mirror.keep_cookies(jar)",
          "expect_location(origin)",
        ),
    });
    expect(outcome.candidates.map(({ symbol }) => symbol.name)).toEqual(["test_redirect"]);
  });

  test("a renamed and edited one keeps its note by the lines that are its own", () =>
    check(before, { "a.py": stayer + MARK + written("resuming", ...download, "request.verify(digest)") }));
});

test("a Rust macro is followed by its rules, through a rename and a move", () => {
  const macro = (name: string) =>
    `macro_rules! ${name} {\n  ($kind:ident) => { impl Reject for $kind { fn status(&self) -> Code { Code::BAD } } };\n}\n`;
  return check({ "a.rs": macro(`${MARK}rejection`) }, { "a.rs": "", "errors/b.rs": macro(`${MARK}refusal`) });
});
