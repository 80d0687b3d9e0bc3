import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { stopHost } from "../../server/client/attach.ts";
import { folderForTest, noise, onDisk, writeFiles } from "../support/disk.ts";
import { linuxTest } from "../support/platform.ts";
import { failure, project, succeeding } from "../support/project.ts";
import { expectSound, expectToRestore, storeOf } from "../support/store.ts";
import { faultyProject } from "./support.ts";

test("a capture that meets a full disk at any write says so, and leaves the log as it was", async () => {
  const p = await faultyProject({ "a.txt": "start" });
  const captures = new Map([[(await p.ok.capture()).id, p.files()]]);
  const { log } = await storeOf(p);
  for (let at = 1; ; at++) {
    p.write({ "a.txt": `version ${at}` });
    const before = readFileSync(log);
    const { result } = await p.withFault("full", at, () => p.workspace.capture());
    if (result.ok) break;
    expect(result.error.code).toBe("disk_full");
    expect(readFileSync(log)).toEqual(before);
    captures.set((await p.ok.capture()).id, p.files());
    await expectSound(p);
  }
  expect(captures.size).toBeGreaterThan(12);
  await p.stopHost();
  await expectToRestore(p, captures);
});

test("a goto that meets a full disk at any write is put back, is never carried out later, and can be tried again", async () => {
  const old = { "a.txt": "the old a", "b.txt": "the old b" };
  const latest = { "a.txt": "the new a", "b.txt": "the new b" };
  const p = await faultyProject(old);
  const { id: target } = await p.ok.capture();
  await p.change(latest);
  let at = 1;
  for (; ; at++) {
    const { result } = await p.withFault("full", at, () => p.workspace.goto({ target }));
    if (result.ok) break;
    expect(result.error.code).toBe("disk_full");
    expect(p.files()).toEqual(latest);
    if (at % 2 === 0) await p.killHost();
    expect(await p.ok.status()).toMatchObject({ visiting: false });
    await p.ok.capture();
    expect(p.files()).toEqual(latest);
    await expectSound(p);
    await expectToRestore(p, new Map([[target, old]]));
    await expectToRestore(p, new Map([["main", latest]]));
  }
  expect(at).toBeGreaterThan(8);
});

linuxTest("a disk that really fills", async ({ skip }) => {
  const disk = folderForTest();
  const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]).status === 0;
  skip(!mounted, "Mounting a small disk needs root on Linux. The tests above inject the same fault.");
  onTestFinished(() => void spawnSync("umount", ["-l", disk]));
  const folder = join(disk, "project");
  const file = join(folder, "data");
  mkdirSync(folder);
  const workspace = await (await project({}, { env: { FORKPOINT_HOME: join(disk, "home") } })).open(
    {},
    folder,
  );
  const ok = succeeding(workspace);
  const leaveFree = (bytes: number) => {
    const { bavail, bsize } = statfsSync(disk);
    writeFileSync(join(disk, "filler"), Buffer.alloc(bavail * bsize - bytes), { flag: "a" });
  };
  const [first, second] = [noise(1, 500_000), noise(2, 500_000)];
  writeFileSync(file, first);
  const { id: target } = await ok.capture();

  writeFileSync(file, second);
  leaveFree(100_000);
  expect(await failure(workspace.capture())).toMatchObject({ code: "disk_full", hint: expect.any(String) });
  rmSync(join(disk, "filler"));
  await ok.capture();

  leaveFree(100_000);
  expect((await failure(workspace.goto({ target }))).code).toBe("disk_full");
  expect(readFileSync(file).equals(second)).toBe(true);

  // Deleting a large file makes room that is gone again by the time it has to be put back.
  rmSync(join(disk, "filler"));
  const small = (text: string) =>
    Object.fromEntries(Array.from({ length: 70 }, (_, n) => [`small/${n}`, text]));
  writeFiles(folder, { ...small("past"), "z-large": noise(3, 700_000) });
  const { id: past } = await ok.capture();
  rmSync(join(folder, "z-large"));
  writeFiles(folder, { ...small("now"), "a-large": noise(4, 400_000) });
  await ok.capture();
  const before = onDisk(folder);
  leaveFree(400_000);
  expect((await failure(workspace.goto({ target: past }))).code).toBe("disk_full");
  expect(isDeepStrictEqual(onDisk(folder), before)).toBe(true);

  // History must open on a disk with no room at all.
  leaveFree(0);
  await stopHost(folder, { FORKPOINT_HOME: join(disk, "home") });
  await ok.verify();

  rmSync(join(disk, "filler"));
  await ok.goto({ target });
  expect(readFileSync(file).equals(first)).toBe(true);
});
