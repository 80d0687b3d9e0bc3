import { describe, expect, test } from "vitest";
import { playing } from "../agents/events.ts";
import { command } from "../support/model.ts";
import { act, withModel } from "../support/model-project.ts";
import { isLinux } from "../support/platform.ts";
import { project } from "../support/project.ts";

const patience = { timeout: 30_000 };

describe.runIf(isLinux)("checks", () => {
  test("a verdict belongs to the files, through a restart, and --exit-code passes a failure on", async () => {
    const p = await project();
    const good = await p.change({ "a.txt": "good" });
    const verdict = async () => (await p.ok.threads())[0].check?.exitCode;
    const check = (...more: string[]) => p.cli("check", "grep good a.txt", ...more);
    expect((await check("main", "--exit-code")).code).toBe(0);
    await p.change({ "a.txt": "bad" });
    expect(await verdict()).toBeUndefined();
    expect([(await check("main")).code, (await check("main", "--exit-code")).code]).toEqual([0, 1]);
    expect((await check(good)).stdout).toContain(`${good.slice(0, 8)} passed`);
    await p.stopHost();
    expect(await verdict()).toBe(1);
    await p.change({ "a.txt": "good" });
    expect(await verdict()).toBe(0);
    expect((await p.cli("show")).stdout).toMatch(/Check +grep good a.txt: passed/);
  });

  test("the standing check judges each turn that changed files, at low priority", async () => {
    const p = await project({ "a.txt": "" }, { check: "nice; grep -q good a.txt" });
    await p.ok.capture();
    const claude = playing(p, "claude");
    const turns = [
      await claude.turn("One", { "a.txt": "good" }),
      await claude.turn("Two", { "a.txt": "bad" }),
    ];
    await expect.poll(async () => (await p.ok.status()).checking, patience).toEqual([]);
    const checks = await Promise.all(turns.map(async (target) => (await p.ok.show({ target })).check));
    expect(checks.map(({ exitCode }) => exitCode)).toEqual([0, 1]);
    expect(Number(checks[0].output)).toBeGreaterThanOrEqual(10);
  });

  test("it catches up with a turn that ended before its client came", async () => {
    const p = await project();
    await p.ok.capture();
    await playing(p, "claude").turn("One", { "a.txt": "a" });
    await (await p.open({ check: "cat a.txt" })).status();
    await expect.poll(async () => (await p.ok.show()).check?.output, patience).toBe("a");
  });

  test("a newer turn goes first, and a purge does not wait", async () => {
    const p = await project({ "a.txt": "", "b.txt": "b" }, { check: "sleep $(cat a.txt)" });
    await p.ok.capture();
    const claude = playing(p, "claude");
    const slow = await claude.turn("Slow", { "a.txt": "600" });
    const quick = await claude.turn("Quick", { "a.txt": "0" });
    await expect.poll(async () => (await p.ok.show({ target: quick })).check?.exitCode, patience).toBe(0);
    expect((await p.ok.status()).checking).toEqual([slow]);
    await p.ok.purge({ path: "b.txt", yes: true });
    expect((await p.ok.status()).checking).toEqual([]);
  });

  test("it has a background fork's installs, and gives way to that fork's next turn", async () => {
    const p = await withModel({ ".gitignore": "out\n" }, { check: "cat out && sleep $(cat a.txt)" });
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await act(p, "side", [command("echo built > out; echo 600 > a.txt")]);
    await act(p, "side", [command("echo 0 > a.txt")]);
    await expect
      .poll(async () => (await p.ok.show({ target: "side" })).check?.output, patience)
      .toBe("built\n");
  });
});
