import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { directoryWith } from "../support/directory.ts";
import { watchEnvironment, watchModes } from "../support/watchers.ts";

/** Makes, moves and removes files, links, folders and rules as fast as it can, for each seed that it is sent. */
const churn = `
const fs = require("fs");
process.on("message", (seed) => {
  const below = (bound) => ((seed = (seed * 48271) % 2147483647) >> 8) % bound;
  const path = () => Array.from({ length: 1 + below(3) }, () => "abc"[below(3)]).join("/");
  const steps = [
    () => fs.writeFileSync(path(), String(seed)),
    () => fs.writeFileSync(path(), String(seed)),
    () => fs.mkdirSync(path(), { recursive: true }),
    () => fs.mkdirSync(path(), { recursive: true }),
    () => fs.renameSync(path(), path()),
    () => fs.rmSync(path(), { recursive: true }),
    () => fs.symlinkSync("a", path()),
    () => fs.writeFileSync(path() + "/.gitignore", "abc"[below(3)]),
  ];
  for (let left = 400; left > 0; left--) try { steps[below(steps.length)](); } catch {}
  process.send("done");
});`;

test.each(watchModes)(
  "after changes that race with its scans, the answer of %s is that of a full scan",
  async (watch) => {
    const d = await directoryWith(
      Object.fromEntries(Array.from({ length: 510 }, (_, n) => [`crowd/${n}`, ""])),
      { watch, env: await watchEnvironment(watch) },
    );
    const child = spawn(process.execPath, ["-e", churn], {
      cwd: d.root,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    onTestFinished(() => void child.kill());

    for (let seed = 1; seed <= Number(process.env.RUNS ?? 15); seed++) {
      let done = false;
      child.once("message", () => (done = true)).send(seed);
      while (!done) await d.directory.snapshot();
      const fresh = d.open({ watch: "scan" });
      expect(await d.directory.snapshot()).toEqual(await fresh.snapshot());
      await fresh.close();
    }
    expect(d.directory.watching()).toMatchObject({ mode: watch === "scan" ? "scan" : "watch" });
  },
);

test("a restarted host's answer is that of a full scan, whatever changed while none ran", async () => {
  const d = await directoryWith();
  const child = spawn(process.execPath, ["-e", churn.replace("400", "25")], {
    cwd: d.root,
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  onTestFinished(() => void child.kill());
  for (let seed = 1; seed <= Number(process.env.RUNS ?? 40); seed++) {
    // Without its baseline, a host makes a new one.
    if (seed % 4 === 0) rmSync(join(d.base, "cache-baseline"));
    child.send(seed);
    await once(child, "message");
    // Younger stamps are not trusted at all.
    await delay(25);
    const [restarted, fresh] = [
      d.open({ cacheFile: join(d.base, "cache"), watch: "scan" }),
      d.open({ watch: "scan" }),
    ];
    expect(await restarted.snapshot()).toEqual(await fresh.snapshot());
    await restarted.close();
  }
});
