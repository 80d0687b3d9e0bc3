/** For each language: a file, and its symbols as `LINE KIND CONTAINER.NAME`. */
export const samples: Record<string, { text: string; symbols: string }> = {
  "shop.ts": {
    text: `export const LIMIT = 3, OTHER = 4;
export interface Priced { price(): number }
type Id = string;
enum Colour { Red }
export function parse(text: string): Id;
export function parse(text: unknown) {
  const local = 1;
  const inner = async () => local;
}
@sealed
export abstract class Cart {
  total = 0;
  add = (item: Priced) => item.price();
  @logged
  save(): void {}
  abstract load(): void;
}
namespace Tax { export const rate = (() => 1) as Rate; }
`,
    symbols: `1 constant LIMIT, 1 constant OTHER, 2 type Priced, 2 method Priced.price, 3 type Id, 4 type Colour,
      5 function parse, 6 function parse, 8 function parse.inner, 11 class Cart, 13 method Cart.add,
      15 method Cart.save, 16 method Cart.load, 18 module Tax, 18 function Tax.rate`,
  },
  "shop.tsx": {
    text: `export const Price = ({ value }: Props) => <b onClick={() => {}}>{value}</b>;
export default function Cart<T,>(props: T) {
  return <Price value={1} />;
}
const Row = memo(function Cells() { return <td />; });
`,
    symbols: "1 function Price, 2 function Cart, 5 constant Row, 5 function Row.Cells",
  },
  "shop.js": {
    text: `function* items() {}
var Cart = function () {};
Cart.prototype.save = function save() {};
exports.load = async () => {};
module.exports = {
  add(item) {},
  remove: function (item) {},
};
class Till { static #open() {} close = () => {} }
app.get("/", () => { const local = 1; });
for (let i = 0; i < 3; i++) {}
`,
    symbols: `1 function items, 2 function Cart, 3 method Cart.save, 4 function load, 6 function add,
      7 function remove, 9 class Till, 9 method Till.#open, 9 method Till.close, 10 block GET /`,
  },
  "shop.py": {
    text: `LIMIT = 3
double = lambda x: 2 * x
@dataclass
class Cart:
    total: int = 0
    @property
    async def save(self):
        LOCAL = 1
        def inner(): pass
type Id = str
`,
    symbols: `1 constant LIMIT, 2 function double, 4 class Cart, 7 method Cart.save, 9 function Cart.save.inner,
      10 type Id`,
  },
  "Shop.java": {
    text: `class Cart {
  static final int LIMIT = 3;
  private int total;
  Cart() {}
  @Override
  void save(int id) {}
  void save(String id) { new Thread() { public void run() {} }; }
  interface Priced { int price(); }
  enum Colour { RED, BLUE { void mix() {} } }
  record Line(int count) {}
}
`,
    symbols: `1 class Cart, 2 constant Cart.LIMIT, 4 method Cart.Cart, 6 method Cart.save, 7 method Cart.save,
      7 function Cart.save.run, 8 type Cart.Priced, 8 method Cart.Priced.price, 9 type Cart.Colour,
      9 class Cart.Colour.BLUE, 9 method Cart.Colour.BLUE.mix, 10 class Cart.Line`,
  },
  "shop.go": {
    text: `package shop
const (
	Limit = 3
)
var ErrEmpty = errors.New("empty")
type Cart[T any] struct{ total int }
type Priced interface{ Price() int }
func (c *Cart[T]) Save() {}
func parse() {
	var local = 1
	inner := func() {}
}
`,
    symbols: `3 constant Limit, 5 constant ErrEmpty, 6 type Cart, 7 type Priced, 7 method Priced.Price,
      8 method Cart.Save, 9 function parse, 11 function parse.inner`,
  },
  "shop.rs": {
    text: `const LIMIT: u32 = 3;
#[derive(Debug)]
pub struct Cart<T> { total: T }
trait Priced { fn price(&self) -> u32; }
impl<T> Priced for Cart<T> {
    fn price(&self) -> u32 { let inner = |x| x; inner(1) }
}
mod tax { pub fn rate() {} }
macro_rules! money { () => {} }
type Id = String;
`,
    symbols: `1 constant LIMIT, 3 type Cart, 4 type Priced, 4 method Priced.price, 5 class Cart, 6 method Cart.price,
      6 function Cart.price.inner, 8 module tax, 8 function tax.rate, 9 function money, 10 type Id`,
  },
  "shop.c": {
    text: `#define LIMIT 3
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static const char *names[] = { "a" };
struct cart { int total; };
typedef struct { int count; } line_t;
int save(struct cart *cart);
static char *
parse(const char *text) {
  int local = 1;
}
int (*hook)(void);
`,
    symbols: `1 constant LIMIT, 2 function MAX, 3 constant names, 4 type cart, 5 type line_t, 6 function save,
      8 function parse, 11 constant hook`,
  },
  "shop.cpp": {
    text: `namespace shop {
constexpr int kLimit = 3;
template <typename T>
class Cart {
 public:
  Cart();
  ~Cart() {}
  const T& save(int id) const;
  bool operator==(const Cart& other) { Lock guard(mutex); }
  int total;
};
template <typename T>
const T& Cart<T>::save(int id) const {}
using Id = int;
auto twice = [](int x) { return 2 * x; };
}
`,
    symbols: `1 module shop, 2 constant shop.kLimit, 4 class shop.Cart, 6 method shop.Cart.Cart,
      7 method shop.Cart.~Cart, 8 method shop.Cart.save, 9 method shop.Cart.operator==, 13 method shop.Cart.save,
      14 type shop.Id, 15 function shop.twice`,
  },
  "Shop.cs": {
    text: `namespace Shop;
public interface IPriced { int Price(); }
public class Cart {
  public const int Limit = 3;
  private int total;
  public int Count => total;
  public Cart() {}
  [Obsolete]
  public void Save(int id) { void Inner() {} }
  public static Cart operator +(Cart a, Cart b) => a;
}
public record Line(int Count);
`,
    symbols: `2 type IPriced, 2 method IPriced.Price, 3 class Cart, 4 constant Cart.Limit, 6 method Cart.Count,
      7 method Cart.Cart, 9 method Cart.Save, 9 function Cart.Save.Inner, 10 method Cart.operator +, 12 class Line`,
  },
  "shop.rb": {
    text: `LIMIT = 3
module Shop
  class Till::Cart < Base
    def save!(id) = id
    def self.load
      inner = ->(x) { x }
    end
  end
end
def parse; end
`,
    symbols: `1 constant LIMIT, 2 class Shop, 3 class Shop.Till.Cart, 4 method Shop.Till.Cart.save!,
      5 method Shop.Till.Cart.load, 6 function Shop.Till.Cart.load.inner, 10 function parse`,
  },
  "shop.php": {
    text: `<?php
namespace Shop;
const LIMIT = 3;
interface Priced { public function price(): int; }
class Cart {
  #[Pure]
  public function save($id) {}
}
function parse($text) {}
$twice = fn($x) => 2 * $x;
`,
    symbols: `3 constant LIMIT, 4 type Priced, 4 method Priced.price, 5 class Cart, 7 method Cart.save,
      9 function parse, 10 function twice`,
  },
  "bin/shop": {
    text: `#!/usr/bin/env bash
readonly LIMIT=3
LANG=C sort
save() {
  local id=$1
}
function parse-all {
  inner() { :; }
}
`,
    symbols: "2 constant LIMIT, 4 function save, 7 function parse-all, 8 function parse-all.inner",
  },
  "Shop.kt": {
    text: `const val LIMIT = 3
interface Priced {
  fun price(): Int
}
class Cart(val id: Int) {
  constructor() : this(1) {}
  val total: Int get() = 0
  fun \`adds an item\`() {
    val local = 1
  }
  companion object {
    val MAX = 2
  }
}
class CartSpec : StringSpec({
  "is empty" { check() }
  test("is full") { check() }
})
`,
    symbols: `1 constant LIMIT, 2 type Priced, 3 method Priced.price, 5 class Cart, 6 method Cart.constructor,
      7 method Cart.total, 8 method Cart.adds an item, 11 class Cart.companion, 12 constant Cart.companion.MAX,
      15 class CartSpec, 16 block CartSpec.is empty, 17 block CartSpec.is full`,
  },
  "Shop.swift": {
    text: `let limit = 3
protocol Priced { func price() -> Int }
@MainActor
public final class Cart<T>: Priced where T: Equatable {
  static let max = 2
  private var items: [T] = []
  var total: Int { items.count }
  init(id: Int = 1) { let text = "func hidden() { \\(id) " }
  // func gone() {}
  class func make(then: () -> Void = {})
    -> Cart { fatalError() }
  static func == (a: Cart, b: Cart) -> Bool { true }
}
extension Cart { subscript(at: Int) -> T { items[at] } }
describe("Cart") {
  it("is empty") { check() }
}
`,
    symbols: `1 constant limit, 2 type Priced, 2 method Priced.price, 4 class Cart, 5 constant Cart.max,
      7 method Cart.total, 8 method Cart.init, 10 method Cart.make, 12 method Cart.==, 14 class Cart,
      14 method Cart.subscript, 15 block Cart, 16 block Cart.is empty`,
  },
  "Shop.vue": {
    text: `<template><p @click="function fake() {}">a < b</p></template>
<script setup lang="ts" generic="T extends Item<T>">
const LIMIT = 3;
function add(item: T) {}
</script>
<style>p { color: red }</style>
`,
    symbols: "3 constant LIMIT, 4 function add",
  },
  "shop.css": {
    text: `.cart > a:hover { color: red }
@media (width < 40em) {
  .cart { display: none }
}
`,
    symbols: "1 rule .cart > a:hover, 2 rule @media (width < 40em), 3 rule @media (width < 40em)..cart",
  },
  "shop.json": {
    text: `{
  // A comment
  "scripts": { "test": "vitest", },
  "tasks": [
    { "type": "shell", "label": "Build" }
  ]
}
`,
    symbols:
      "3 key scripts, 3 key scripts.test, 4 key tasks, 5 key tasks.[Build], 5 key tasks.[Build].type, 5 key tasks.[Build].label",
  },
  "shop.yml": {
    text: `"on": push
steps:
  - name: Build
    run: make
  - plain
`,
    symbols: "1 key on, 2 key steps, 3 key steps.[Build], 3 key steps.[Build].name, 4 key steps.[Build].run",
  },
  "shop.toml": {
    text: `title = "Shop"
[tool.lint]
strict = true

[[bin]]
name = "till"
`,
    symbols: "1 key title, 2 key tool.lint, 3 key tool.lint.strict, 5 key bin[till], 6 key bin[till].name",
  },
  "shop.md": {
    text: `---
title: Shop
---
# Shop
## Cart
\`\`\`sh
# no heading
\`\`\`
Till
----
`,
    symbols: "4 heading Shop, 5 heading Shop.Cart, 9 heading Shop.Till",
  },
};
