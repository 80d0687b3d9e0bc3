import { join } from "node:path";
import { expect, test } from "vitest";
import { stopHost } from "../../server/client/attach.ts";
import { failure, succeeding } from "../support/project.ts";
import { cart, discount, type Member, team } from "./team.ts";

const NOTE = "Never above 15%";
const PROMPT = "Add a loyalty discount";

/** Ada has a turn and a note on a branch that existed before, and main has moved on. */
async function onBranch() {
  const t = await team();
  const [ada, bob] = [await t.member("Ada"), await t.member("Bob")];
  ada.git("switch", "-c", "feature");
  ada.write({ "plan.txt": "plan\n" });
  ada.commit();
  ada.git("switch", "main");
  await ada.ok.capture();
  ada.git("switch", "feature");
  await ada.turn(PROMPT, { "cart.js": cart + discount });
  await ada.ok.addNote({ path: "cart.js", line: 10, text: NOTE, kind: "constraint" });
  bob.write({ "cart.js": `// Prices are in cents.\n${cart}` });
  bob.commit();
  bob.git("push");
  return { ...t, ada, bob };
}

async function toMain(ada: Member) {
  ada.git("switch", "main");
  ada.git("pull");
  expect(await ada.noteTexts()).toEqual([]);
}

const landings: [string, (t: Awaited<ReturnType<typeof onBranch>>) => Promise<unknown>][] = [
  [
    "a merge",
    async ({ ada }) => {
      ada.commit();
      await toMain(ada);
      ada.git("merge", "--no-edit", "feature");
    },
  ],
  [
    "an amend and a rebase",
    async ({ ada }) => {
      ada.commit();
      ada.git("commit", "--amend", "-m", "Better");
      ada.git("pull", "--rebase", "origin", "main");
      await toMain(ada);
      ada.git("merge", "feature");
    },
  ],
  [
    "a cherry-pick",
    async ({ ada }) => {
      ada.commit();
      await toMain(ada);
      ada.git("cherry-pick", "feature");
    },
  ],
  [
    "a squash on the server",
    async ({ ada, squash }) => {
      ada.commit();
      ada.git("push", "origin", "feature");
      await toMain(ada);
      squash("feature");
      ada.git("branch", "-D", "feature");
      ada.git("pull");
    },
  ],
  [
    "a squash in the folder",
    async ({ ada }) => {
      ada.commit();
      await toMain(ada);
      ada.git("merge", "--squash", "feature");
      await ada.ok.capture();
      ada.commit();
    },
  ],
  [
    "a stash that is popped on another branch",
    async ({ ada }) => {
      ada.git("stash");
      await ada.ok.capture();
      await toMain(ada);
      ada.git("stash", "pop");
      await ada.ok.capture();
    },
  ],
];

test.for(landings)("notes and why follow work through %s", async ([, land]) => {
  const t = await onBranch();
  const { ada } = t;
  await land(t);
  expect(await ada.ok.notes()).toMatchObject([
    { text: NOTE, symbol: "applyLoyaltyDiscount", line: 10, origin: "feature", author: { type: "person" } },
  ]);
  expect(await ada.who("Math.min")).toBe(PROMPT);
  expect(await ada.who("in cents")).toBe("commit by Bob");
  expect(await ada.who("item.name")).toBe("commit by Ada");
});

test.for(landings)(
  "they follow it through %s into a file that was renamed twice meanwhile",
  async ([, land]) => {
    const t = await onBranch();
    const { ada, bob } = t;
    for (const [from, to] of [
      ["cart.js", "basket.js"],
      ["basket.js", "till é.js"],
    ]) {
      bob.git("mv", from, to);
      bob.commit();
    }
    bob.git("push");
    await land(t);
    expect(await ada.ok.notes()).toMatchObject([
      { text: NOTE, path: "till é.js", symbol: "applyLoyaltyDiscount", line: 10 },
    ]);
    expect(await ada.who("Math.min", "till é.js")).toBe(PROMPT);
    expect(await ada.who("in cents", "till é.js")).toBe("commit by Bob");
  },
);

test.for(["before", "after"])(
  "a teammate gets notes and why in a file that was renamed %s the work landed",
  async (when) => {
    const { ada, bob, member } = await onBranch();
    const rename = () => {
      bob.git("pull");
      bob.git("mv", "cart.js", "basket.js");
      bob.commit();
      bob.git("push");
    };
    ada.commit();
    await ada.ok.share({ thread: "feature", yes: true });
    if (when === "before") rename();
    ada.git("pull", "--rebase", "origin", "main");
    ada.git("push", "origin", "feature:main");
    if (when === "after") rename();
    const eve = await member("Eve");
    await eve.ok.fetch();
    expect(await eve.ok.notes()).toMatchObject([{ text: NOTE, path: "basket.js", line: 10 }]);
    expect(await eve.who("Math.min", "basket.js")).toBe(PROMPT);
  },
);

test.for(["before", "after"])(
  "a new file under the old name gets nothing of work that landed %s the rename",
  async (when) => {
    const { ada, bob, member } = await onBranch();
    const push = (who: Member) => {
      who.commit();
      who.git("push", "origin", "HEAD:main");
    };
    const land = () => {
      ada.git("pull", "--rebase", "origin", "main");
      ada.git("push", "origin", "feature:main");
      bob.git("pull");
    };
    ada.commit();
    await ada.ok.share({ thread: "feature", yes: true });
    if (when === "before") land();
    bob.git("mv", "cart.js", "basket.js");
    push(bob);
    if (when === "after") land();
    const alike = "  return Math.round(amount * (1 - rate));";
    bob.write({
      "cart.js": `import { vat } from "./tax.js";\nconst rate = vat();\nexport function net(amount) {\n${alike}\n}\n`,
    });
    push(bob);
    ada.git("pull", "origin", "main");
    const eve = await member("Eve");
    await eve.ok.fetch();
    for (const each of [ada, eve]) {
      expect(await each.ok.notes()).toMatchObject([{ text: NOTE, path: "basket.js", line: 10 }]);
      expect(await each.who(alike, "basket.js")).toBe(PROMPT);
      expect(await each.who(alike, "cart.js")).toBe("commit by Bob");
    }
  },
);

test("work that is moved by hand to resolve a merge's conflict keeps its writer and its notes", async () => {
  const { ada, bob, member } = await onBranch();
  ada.commit();
  ada.git("push", "origin", "feature");
  await ada.ok.share({ thread: "feature", yes: true });
  bob.git("mv", "cart.js", "basket.js");
  bob.commit();
  bob.write({ "cart.js": "export const carts = [];\n" });
  bob.commit();
  bob.git("fetch");
  bob.git("merge", "--no-commit", "--strategy=ours", "origin/feature");
  bob.write({ "basket.js": bob.read("basket.js") + discount });
  bob.commit();
  bob.git("push");
  const eve = await member("Eve");
  await eve.ok.fetch();
  expect(await eve.who("Math.min", "basket.js")).toBe(PROMPT);
  expect(await eve.noteTexts()).toEqual([NOTE]);
});

test("work that a teammate squashes in their folder brings its notes with no capture by hand", async () => {
  const { ada, bob } = await onBranch();
  await bob.ok.capture();
  ada.commit();
  ada.git("push", "origin", "feature");
  await ada.ok.share({ thread: "feature", yes: true });
  bob.git("fetch");
  bob.git("merge", "--squash", "origin/feature");
  bob.commit();
  await bob.ok.fetch();
  expect(await bob.noteTexts()).toEqual([NOTE]);
  expect(await bob.who("Math.min")).toBe(PROMPT);
});

test("a note from a branch that was made on the way finds its code again after a squash", async () => {
  const { member, squash } = await team();
  const ada = await member("Ada");
  await ada.ok.capture();
  ada.git("switch", "-c", "feature");
  await ada.turn(PROMPT, { "cart.js": cart + discount });
  await ada.ok.addNote({ path: "cart.js", line: 10, text: NOTE });
  ada.commit();
  ada.git("push", "origin", "feature");
  ada.git("switch", "main");
  await ada.ok.status();
  squash("feature");
  ada.git("pull");
  expect(await ada.ok.notes()).toMatchObject([{ status: "anchored", symbol: "applyLoyaltyDiscount" }]);
  expect(await ada.who("Math.min")).toBe(PROMPT);
});

test("a commit leads to its conversation, and one that holds no recorded work says so", async () => {
  const { ada, squash } = await onBranch();
  ada.commit();
  ada.git("push", "origin", "feature");
  const commit = squash("feature");
  ada.git("switch", "main");
  ada.git("pull");
  expect((await ada.ok.show({ target: commit.slice(0, 8) })).capture).toMatchObject({
    kind: "turn",
    label: PROMPT,
  });
  expect((await ada.cli("chat", "HEAD")).stdout).toContain(PROMPT);
  expect((await failure(ada.workspace.show({ target: "HEAD~1" }))).message).toMatch(
    /holds no work that is recorded/,
  );
  expect((await ada.cli("why", "cart.js:1")).stdout).toMatch(/Committed by Bob in \w{7}/);
});

test("a thread gains a note only with its commit, and its own edit or removal stands", async () => {
  const { ada } = await onBranch();
  ada.commit();
  await toMain(ada);
  await ada.ok.fork({ name: "older", sandbox: "scratch" });
  ada.git("merge", "--no-edit", "feature");
  const [{ id }] = await ada.ok.notes();
  expect((await ada.ok.show({ target: "HEAD" })).capture.label).toBe(PROMPT);
  expect(await ada.ok.notes({ thread: "older" })).toEqual([]);

  const reworkOnFeature = async (text: string, line: string) => {
    ada.git("switch", "feature");
    await ada.turn("More", { "cart.js": `${ada.read("cart.js")}${line}\n` });
    await ada.ok.editNote({ note: id, text });
    ada.commit();
    ada.git("switch", "main");
    ada.git("merge", "--no-edit", "feature");
  };
  await reworkOnFeature("Never above 20%", "export const CAP = 0.2;");
  expect(await ada.noteTexts()).toEqual(["Never above 20%"]);
  await ada.ok.editNote({ note: id, text: "Mine" });
  await reworkOnFeature("Theirs", "export const FLOOR = 0;");
  expect(await ada.noteTexts()).toEqual(["Mine"]);
  await ada.ok.removeNote({ note: id });
  await reworkOnFeature("Theirs again", "export const STEP = 1;");
  expect(await ada.noteTexts()).toEqual([]);
});

test("one line of an agent's survives a stash and a pop", async () => {
  const ada = await (await team()).member("Ada");
  await ada.turn("Add a constant", { "cart.js": `${cart}const a = 1;\n` });
  for (const verb of ["push", "pop", "push", "pop"]) {
    ada.git("stash", verb);
    await ada.ok.capture();
  }
  expect(await ada.who("const a")).toBe("Add a constant");
});

test.for(["deleted", "committed and deleted", "on a fork", "on a dropped fork"])(
  "a teammate's line is theirs though an agent's like it was %s",
  async (fate) => {
    const t = await team();
    const [ada, bob] = [await t.member("Ada"), await t.member("Bob")];
    const withLine = { "cart.js": `${cart}export const CURRENCY = "EUR";\n` };
    await ada.ok.capture();
    if (fate.includes("fork")) await ada.ok.fork({ name: "idea" });
    if (fate.includes("committed")) ada.git("switch", "-c", "side");
    await ada.turn("Add a currency", withLine);
    await ada.ok.addNote({ path: "cart.js", line: 1, text: "Of the fork" });
    if (fate.includes("committed")) ada.commit();
    if (fate.includes("deleted")) await ada.change({ "cart.js": cart });
    if (fate.includes("committed")) ada.commit();
    if (fate.includes("committed")) ada.git("switch", "main");
    if (fate.includes("fork")) await ada.ok.goto({ target: "main" });
    if (fate.includes("dropped")) await ada.ok.drop({ thread: "idea" });
    bob.write(withLine);
    bob.commit();
    bob.git("push");
    ada.git("pull");
    expect(await ada.who("CURRENCY")).toBe("commit by Bob");
    expect(await ada.noteTexts()).toEqual(fate.includes("deleted") ? ["Of the fork"] : []);
  },
);

test("worktrees see, search and fork each other's threads and get their landed notes, also once one is removed", async () => {
  const ada = await (await team()).member("Ada");
  await ada.ok.capture();
  const folder = join(ada.base, "second");
  ada.git("worktree", "add", "-b", "feature", folder);
  const second = succeeding(await ada.open({}, folder));
  await ada.turn(PROMPT, { "cart.js": cart + discount }, second);
  await second.addNote({ path: "cart.js", line: 10, text: NOTE });
  expect((await ada.ok.threads()).map(({ name, owner }) => [name, owner])).toEqual([
    ["main", undefined],
    ["second/main", "second"],
  ]);
  expect((await ada.ok.conversation({ target: "second/main" })).turns).toHaveLength(1);
  expect(await ada.noteTexts()).toEqual([]);

  ada.git("-C", folder, "commit", "-am", "Discount");
  await second.purge({ text: "loyalty discount", yes: true });
  expect(JSON.stringify(await ada.ok.conversation({ target: "second/main" }))).not.toContain(
    "loyalty discount",
  );
  await stopHost(folder, ada.env);
  ada.git("worktree", "remove", folder);
  ada.git("merge", "feature");
  await ada.stopHost();
  expect(await ada.ok.notes()).toMatchObject([{ text: NOTE, origin: "second/main" }]);
  expect((await ada.ok.why({ path: "cart.js", line: 10 })).written).toMatchObject({ thread: "second/main" });
  expect(
    (await ada.ok.searchHistory({ query: "applyLoyaltyDiscount" })).map(({ thread }) => thread.name),
  ).toEqual(["second/main"]);

  const third = join(ada.base, "third");
  ada.git("worktree", "add", "-b", "next", third);
  expect(await succeeding(await ada.open({}, third)).notes()).toMatchObject([{ text: NOTE }]);
  expect((await ada.ok.fork({ from: "second/main", name: "again", git: "carry" })).warnings).toBeUndefined();
  expect(ada.git("status", "--short")).toBe("");
});

test("a note that lands on a carry with conflicts does not keep undo from taking the carry back", async () => {
  const { ada } = await onBranch();
  ada.commit();
  await toMain(ada);
  const { thread } = await ada.ok.status();
  await ada.ok.fork({ name: "side" });
  const own = `${ada.read("cart.js")}// The end.\n`;
  await ada.change({ "cart.js": own });
  await ada.ok.goto({ target: thread });
  ada.git("merge", "--no-edit", "feature");
  expect((await ada.ok.goto({ target: "side", git: "carry" })).conflicts).toEqual(["cart.js"]);
  expect(await ada.noteTexts()).toEqual([NOTE]);
  await ada.ok.undo();
  expect(await ada.captured("side", "cart.js")).toBe(own);
});
