import { expect, test } from "vitest";
import { cart, discount, team } from "../sharing/team.ts";

test("a description has the goal, the changes, the checks, the constraints touched and the dropped alternatives", async () => {
  const p = await (await team()).member("Ada");
  await p.turn("An earlier task", { "old.js": "export const old = 1;\n" });
  await p.ok.addNote({ path: "cart.js", line: 2, text: "Totals are in cents", kind: "constraint" });
  await p.ok.addNote({ path: "cart.js", line: 6, text: "Labels are short", kind: "constraint" });
  await p.ok.newThread({ name: "discount" });
  await p.ok.fork({ name: "coupons" });
  await p.turn("Use coupons", { "coupon.js": "export function redeemVoucherCode() {}\n" });
  await p.ok.goto({ target: "discount" });
  await p.ok.drop({ thread: "coupons", reason: "Needs a <table> for *codes*, see #12 and ask @ops" });
  await p.turn("Add a loyalty discount", { "cart.js": cart.replace("item.price", "item.net") + discount });
  await p.ok.check({ command: "node --check cart.js", threads: ["discount"] });
  const requests = p.model.requests.length;

  expect(await p.ok.describe()).toEqual({
    title: "Add a loyalty discount",
    body: `## Goal

Add a loyalty discount

## What changed

- \`cart.js\` (modified): \`total\`, \`applyLoyaltyDiscount\`

## Checks

- \`node --check cart.js\` passed

## Constraints touched

- \`total\` in \`cart.js\`: Totals are in cents

## Alternatives dropped

- \`coupons\` (Use coupons): Needs a \\<table\\> for \\*codes\\*, see \`#12\` and ask \`@ops\`
`,
  });
  expect(p.model.requests).toHaveLength(requests);
  expect(await p.ok.searchHistory({ query: "redeemVoucherCode" })).toMatchObject([
    {
      thread: { name: "coupons", status: "abandoned" },
      matches: expect.arrayContaining([
        expect.objectContaining({ kind: "code", excerpt: "export function redeemVoucherCode() {}" }),
      ]),
    },
  ]);
  await p.change({ "late.js": "" });
  expect((await p.cli("describe")).stdout).toContain("None was run on the final files.");
});
