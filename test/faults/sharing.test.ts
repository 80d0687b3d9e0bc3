import { cpSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../server/store/store.ts";
import { unixTest } from "../support/platform.ts";
import { project, succeeding } from "../support/project.ts";
import { expectSound } from "../support/store.ts";

unixTest(
  "two windows and the command line share one writer, also across a pause, and lose no record",
  async () => {
    const p = await project({ "a.txt": "one" });
    const other = succeeding(await p.open());
    const { pid } = (await p.ok.status()).host;
    const labels = Array.from({ length: 12 }, (_, index) => `capture ${index}`);

    process.kill(pid, "SIGSTOP");
    const pending = labels.map((label, index) =>
      index < 2 ? p.cli("capture", "-m", label) : (index % 2 ? p.ok : other).capture({ label }),
    );
    try {
      expect(await openStore({ home: p.env.FORKPOINT_HOME, folder: p.root })).toBeUndefined();
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await Promise.all(pending);
    expect((await p.ok.status()).host.pid).toBe(pid);

    await p.killHost();
    expect((await p.ok.timeline()).flatMap(({ label }) => label ?? []).sort()).toEqual(labels.toSorted());
    await expectSound(p);
  },
);

test("history follows a folder that is renamed under its host, and a copy starts its own", async () => {
  const p = await project({ "a.txt": "one" });
  const { id: target } = await p.ok.capture();
  await p.change({ "a.txt": "two" });
  const [renamed, copy] = [join(p.base, "renamed"), join(p.base, "copy")];
  renameSync(p.root, renamed);
  cpSync(renamed, copy, { recursive: true });

  const original = succeeding(await p.open({}, renamed));
  await original.goto({ target });
  expect(readFileSync(join(renamed, "a.txt"), "utf8")).toBe("one");

  const log = join((await original.status()).store, "log");
  const before = readFileSync(log);
  const copied = succeeding(await p.open({}, copy));
  const { id } = await copied.capture();
  expect((await copied.timeline()).map((event) => event.id)).toEqual([id]);
  expect(readFileSync(log)).toEqual(before);
});
