import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { directoryWith } from "../support/directory.ts";
import { linuxTest } from "../support/platform.ts";
import { project } from "../support/project.ts";
import { privateWatchman, watchModes } from "../support/watchers.ts";

/** So many that a snapshot has to rely on the watcher for the rest. */
const crowd = Object.fromEntries(Array.from({ length: 510 }, (_, n) => [`crowd/${n}`, ""]));

async function watched(files = {}) {
  const server = await privateWatchman();
  const d = await directoryWith(
    { ...crowd, "a/b.txt": "0", ...files },
    { watch: "watchman", env: server.env },
  );
  let edits = 0;
  return {
    ...d,
    server,
    ask: (command: string) =>
      execFileSync("watchman", [`--sockname=${server.env.WATCHMAN_SOCK}`, "--no-spawn", command, d.root]),
    async untilWatching(watching: object = { mode: "watch" }) {
      await expect
        .poll(() => d.directory.snapshot().then(() => d.directory.watching()), { timeout: 30_000 })
        .toEqual(watching);
      await d.directory.snapshot();
    },
    async expectEditsFound() {
      const added = `a/new${++edits}/c.txt`;
      d.write({ "a/b.txt": `${edits}`, [added]: "new" });
      expect(await d.textOf(await d.directory.snapshot())).toMatchObject({
        "a/b.txt": `${edits}`,
        [added]: "new",
      });
    },
  };
}

describe.runIf(watchModes.includes("watchman"))("with Watchman", () => {
  test("no change is missed through its death and its restart", async () => {
    const d = await watched();
    await d.untilWatching();
    await d.expectEditsFound();
    await d.server.stop();
    await d.expectEditsFound();
    expect(d.directory.watching()).toEqual({
      mode: "scan",
      reason: expect.stringContaining("Watchman failed"),
    });
    d.write({ "while-down.txt": "" });
    await privateWatchman(d.server.stem);
    await d.untilWatching();
    await d.expectEditsFound();
    expect(await d.textOf(await d.directory.snapshot())).toHaveProperty(["while-down.txt"]);
  });

  test.each(["debug-recrawl", "watch-del"])("no change is missed through %s", async (command) => {
    const d = await watched();
    await d.untilWatching();
    d.ask(command);
    await d.expectEditsFound();
    await d.untilWatching();
    await d.expectEditsFound();
  });

  test("a server that hangs holds up one snapshot, which still finds everything", async () => {
    const d = await watched();
    await d.untilWatching();
    d.server.pause();
    await d.expectEditsFound();
    expect(d.directory.watching().reason).toContain("did not answer");
  });

  test("it is not trusted where its own settings hide a captured folder", async () => {
    const d = await watched({ ".watchmanconfig": '{"ignore_dirs": ["a"]}' });
    await d.untilWatching({ mode: "scan", reason: ".watchmanconfig ignores a, which is captured" });
    await d.expectEditsFound();
  });

  linuxTest("a name that is no Unicode is followed", async () => {
    const d = await watched();
    const odd = Buffer.concat([Buffer.from(d.path("a/")), Buffer.of(0xe9)]);
    writeFileSync(odd, "old");
    await d.untilWatching();
    writeFileSync(odd, "new");
    expect(await d.textOf(await d.directory.snapshot())).toMatchObject({ "a/\udce9": "new" });
  });

  test("its notices set off automatic captures", async () => {
    const { env } = await privateWatchman();
    const p = await project(
      {},
      { env: { ...env, FORKPOINT_WATCH: "watchman", FORKPOINT_AUTO_CAPTURE_SECONDS: "0.1" } },
    );
    await p.change({ "a.txt": "old" });
    await expect.poll(async () => (await p.ok.status()).watching).toEqual({ mode: "watch" });
    await p.ok.capture();
    p.write({ "a.txt": "new" });
    await expect.poll(() => p.ok.recover({ path: "a.txt" })).toHaveLength(1);
  });
});

test("without Watchman, snapshots sweep and say why", async () => {
  const d = await directoryWith({ "a.txt": "a" }, { watch: "watchman", env: { PATH: "" } });
  expect(await d.textOf(await d.directory.snapshot())).toEqual({ "a.txt": "a" });
  await expect
    .poll(() => d.directory.watching())
    .toEqual({ mode: "scan", reason: "Watchman is not installed" });
});
