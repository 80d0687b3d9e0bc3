import assert from "node:assert/strict";
import { test } from "node:test";
import { follow, shorten } from "../src/links.js";

await test("a short link leads to its address", () => {
  const { code } = shorten("client", "https://example.com/page");
  assert.deepEqual(follow(code), { status: 302, location: "https://example.com/page" });
});
