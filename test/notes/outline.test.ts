import { describe, expect, test } from "vitest";
import { languageOf, languages } from "../../server/notes/languages/index.ts";
import { outlineOf, symbolAt } from "../../server/notes/outline.ts";
import { editorText } from "../../server/notes/text.ts";
import { samples } from "./samples.ts";

async function symbolsOf(path: string, text: string) {
  const { symbols } = await outlineOf(path, text);
  return symbols.map(
    ({ line, kind, container, name }) => `${line} ${kind} ${container && `${container}.`}${name}`,
  );
}

test.each(Object.entries(samples))("finds the symbols of %s", async (path, { text, symbols }) => {
  expect(await symbolsOf(path, text)).toEqual(symbols.split(/,\s+/));
});

test.each([
  ["a.js", "export default function () {}", "function default"],
  [
    "a.js",
    "exports.LIMIT = 3; exports.save = save; module.exports = class Store {};",
    "constant LIMIT, class Store",
  ],
  [
    "a.tsx",
    "function App() { const go = useCallback(() => 1), n = count(() => 1); }",
    "function App, function App.go",
  ],
  [
    "a.ts",
    "class A { static MAX = 3; save = debounce(() => {}); }",
    "class A, constant A.MAX, method A.save",
  ],
  [
    "a.ts",
    'describe.each([1])("cart", () => { it.skip(`adds`, async () => { on("x", () => {}); }); });',
    "block cart, block cart.adds",
  ],
  [
    "a.js",
    'router.get("/a", auth, list).post("/a", (r) => {}); await http.get("/b", params); http.get("/c", {});',
    "block GET /a, block POST /a",
  ],
  [
    "a.js",
    'bus.on("saved", () => {}); function f() { bus.on("local", () => {}); }',
    "block saved, function f",
  ],
  [
    "a.go",
    'package a\nfunc T(t *T) { t.Run("empty", func(t *T) {}); mux.HandleFunc("GET /a", list) }',
    "function T, block T.empty, block T.GET /a",
  ],
  [
    "a.rb",
    'RSpec.describe Cart do\n  MAX = 1\n  it "adds" do\n  end\nend\nget("/a") { 1 }',
    "block Cart, constant Cart.MAX, block Cart.adds, block GET /a",
  ],
  [
    "a.php",
    `<?php it('adds', function () {}); Route::get('/a', [A::class, 'b']);`,
    "block adds, block GET /a",
  ],
  ["a.svelte", "<script>\nfunction add() {}\n</script>\n<p>{function fake() {}}</p>", "function add"],
  ["a.cs", 'app.MapGet("/a", () => 1);', "block GET /a"],
  ["A.java", 'class A { void f() { app.get("/a", c -> c.ok()); } }', "class A, method A.f, block A.f.GET /a"],
  [
    "a.rs",
    'fn app() { Router::new().route("/a", get(list)).route("/b", post(add)); }',
    "function app, block app./a, block app./b",
  ],
  [
    "a.cpp",
    'TEST_CASE("adds", "[cart]") {\n  SECTION("twice") { add(); }\n}',
    "block adds, block adds.twice",
  ],
  ["a.bats", '@test "adds one" {\n  run add\n}', "function adds one"],
  ["a.py", "class A:\n  _MAX = 1\n  数 = 2", "class A, constant A._MAX"],
  [
    "A.java",
    "class A { static final int X = 1, Y = 2; Runnable go = () -> {}; }",
    "class A, constant A.X, constant A.Y, method A.go",
  ],
  [
    "a.go",
    "package a\nfunc f() { var walk func(); walk = func() { walk() } }",
    "function f, function f.walk",
  ],
  ["a.rs", "lazy_static! {\n  static TABLE: Map = build();\n}", "constant TABLE"],
  ["a.c", "API int WINAPI save(void) NOEXCEPT {}", "function save"],
  [
    "a.c",
    "#if WIDE\nint save(long a) {\n#else\nint save(int a) {\n#endif\n}\nint load() {}",
    "function save, function load",
  ],
  ["a.c", "#if A\nint one() {}\n#else\nint two() {}\n#endif", "function one, function two"],
  [
    "a.hpp",
    "class API Cart {\n  Q_OBJECT\n  static const int MAX = 1;\n  operator bool() const;\n};",
    "class Cart, constant Cart.MAX, method Cart.operator bool",
  ],
  ["a.cpp", "TEST(Cart, Saves) {}\nstruct Table::Row {};", "method Cart.Saves, type Table.Row"],
  [
    "A.cs",
    "class A { const int X = 1, Y = 2; int this[int at] => at; ~A() {} }",
    "class A, constant A.X, constant A.Y, method A.this, method A.~A",
  ],
  [
    "a.rb",
    "Point = Struct.new(:x)\nclass A\n  define_method(:save) { 1 }\nend",
    "class Point, class A, method A.save",
  ],
  ["a.php", "<?php define('LIMIT', 3);", "constant LIMIT"],
  ["a.sh", "MAX=1\nfor x in a; do last=$x; done", "constant MAX"],
])("in %s, %j declares %s", async (path, text, expected) => {
  const found = await symbolsOf(path, text);
  expect(found.map((symbol) => symbol.replace(/^\d+ /, "")).join(", ")).toBe(expected);
});

test("every language has a sample", () => {
  expect(Object.entries(samples).map(([path, { text }]) => languageOf(path, text))).toEqual(languages);
});

test("a line means the symbol named on it, else the innermost one around it", async () => {
  const outline = await outlineOf("shop.ts", samples["shop.ts"].text);
  const at = (line: number, column?: number) => symbolAt(outline, line, column)?.name;
  expect([at(7), at(8), at(10), at(12), at(14), at(19)]).toEqual([
    "parse",
    "inner",
    "Cart",
    "Cart",
    "save",
    undefined,
  ]);
  expect([at(1), at(1, 1), at(1, 26)]).toEqual(["LIMIT", "LIMIT", "OTHER"]);
});

describe("a file as people save it", () => {
  const text = "# café\n\ndef größe(a):\n    return a\n";
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  test.each(
    Object.entries({
      CRLF: Buffer.from(text.replaceAll("\n", "\r\n")),
      CR: Buffer.from(text.replaceAll("\n", "\r")),
      "UTF-8 with a BOM": Buffer.from(`\ufeff${text}`),
      "UTF-16LE": utf16,
      "UTF-16BE": Buffer.from(utf16).swap16(),
      "UTF-8 with a stray byte": Buffer.concat([Buffer.from(`${text}# `), Buffer.of(0xff)]),
      "UTF-8 with a stray NUL": Buffer.from(`${text}# \0`),
    }),
  )("%s", async (_, bytes) => {
    expect(await symbolsOf("a.py", editorText(bytes))).toEqual(["3 function größe"]);
  });

  test("columns count as an editor's do", async () => {
    const { symbols } = await outlineOf("a.js", "/* 😀é */ function f() {}");
    expect(symbols[0]).toMatchObject({ name: "f", column: 20 });
  });

  test("a binary file has no text", () => {
    expect(editorText(Buffer.from([0x89, 0x50, 0, 0, 1]))).toBeUndefined();
  });
});

test("huge and minified files have no symbols", async () => {
  expect(await symbolsOf("huge.js", "function f() {}\n".repeat(200_000))).toEqual([]);
  expect(await symbolsOf("min.js", "function f(){};".repeat(5000))).toEqual([]);
});

test("a long file is parsed to its end", async () => {
  const text = Array.from({ length: 6000 }, (_, n) => `function f${n}(a) {\n  return a + ${n};\n}\n`).join(
    "",
  );
  expect((await symbolsOf("long.js", text)).at(-1)).toBe("17998 function f5999");
});

test("endless nesting stops at a depth", async () => {
  expect(await symbolsOf("deep.js", `${"function f() {\n".repeat(3000)}${"}\n".repeat(3000)}`)).toHaveLength(
    32,
  );
});
