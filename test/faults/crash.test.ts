import { dirname } from "node:path";
import { expect, test } from "vitest";
import { everythingIn, expectSound, expectToRestore, storeGit, storeOf } from "../support/store.ts";
import { faultyProject } from "./support.ts";

test("a capture syncs its objects, then the ref, then the log, and only then answers", async () => {
  const p = await faultyProject({ "src/a.txt": "one" });
  await p.ok.capture();
  const { calls } = await p.withFault("none", 0, () => p.change({ "src/a.txt": "two" }));
  const when = (name: RegExp, path: string) => {
    const index = calls.findLastIndex((call) => name.test(call[0]) && call[1].endsWith(path));
    expect(index, `${name} ${path}`).toBeGreaterThanOrEqual(0);
    return index;
  };
  const sync = /^f(data)?sync/;

  const objects = calls.filter(([name, path]) => name === "renameSync" && path.includes("objects.git"));
  expect(objects).toHaveLength(4);
  const rest = [when(/write/, "/keep"), when(sync, "/keep"), when(/write/, "/log"), when(sync, "/log")];
  for (const [, path] of objects) {
    for (const synced of [path, dirname(path)]) {
      const order = [when(/rename/, path), when(sync, synced), ...rest];
      expect(order).toEqual(order.toSorted((a, b) => a - b));
    }
  }
});

test("a host that dies at any write or sync of a capture loses no acknowledged capture", async () => {
  const p = await faultyProject({ "a.txt": "start" });
  const captures = new Map([[(await p.ok.capture()).id, p.files()]]);
  let at = 1;
  for (; ; at++) {
    p.write({ "a.txt": `version ${at}` });
    if (!(await p.withFault("crash", at, () => p.workspace.capture())).crashed) break;
    await expectSound(p);
    expect(p.files()).toEqual({ "a.txt": `version ${at}` });
    // It finds some of its objects there already, and must still keep them.
    captures.set((await p.ok.capture()).id, p.files());
  }
  expect(at).toBeGreaterThan(15);
  storeGit((await storeOf(p)).repository, ["gc", "--quiet", "--prune=now"]);
  await expectToRestore(p, captures);
});

test("a goto that dies at any write or sync happens wholly or not at all, and keeps pending edits", async () => {
  const old = { "a.txt": "old", "was/here.txt": "old" };
  const p = await faultyProject(old);
  const { id: target } = await p.ok.capture();
  const outcomes = new Set<boolean>();
  for (let at = 1; ; at++) {
    await p.ok.goto({ target: "main" });
    if (p.exists("was")) p.remove("was");
    await p.change({ "a.txt": "new", "b.txt": "new" });
    p.write({ "a.txt": `pending ${at}` });
    const edited = p.files();

    if (!(await p.withFault("crash", at, () => p.workspace.goto({ target }))).crashed) break;
    await expectSound(p);
    const arrived = (await p.ok.status()).capture === target;
    outcomes.add(arrived);
    expect(p.files()).toEqual(arrived ? old : edited);
    if (arrived) await p.ok.undo();
    expect(p.files()).toEqual(edited);
  }
  expect(outcomes).toEqual(new Set([false, true]));
});

test("a purge that dies is either not begun, or finished by the next host", async () => {
  const p = await faultyProject({ "a.txt": "kept" });
  const outcomes = new Set<boolean>();
  const { directory } = await storeOf(p);
  // A purge has many steps of a few kinds, so a sample of them is enough.
  for (let at = 1; ; at += 9) {
    const [path, secret] = [`secret${at}`, `the secret number ${at}.`];
    const target = await p.change({ [path]: secret });
    if (!(await p.withFault("crash", at, () => p.workspace.purge({ path, yes: true }))).crashed) break;
    await expectSound(p);
    const purged = (await p.ok.status()).protected.includes(path);
    outcomes.add(purged);
    expect(everythingIn(directory).includes(secret)).toBe(!purged);
    await p.ok.goto({ target });
    expect(p.files()).toEqual({ "a.txt": "kept", [path]: secret });
    if (!purged) await p.ok.purge({ path, yes: true });
    p.remove(path);
  }
  expect(outcomes).toEqual(new Set([false, true]));
});
