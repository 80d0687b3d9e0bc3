import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectSound, expectToRestore, storeOf } from "../faults/support.ts";
import { project } from "../support/project.ts";
import { filesUnder, noise } from "./support.ts";

test("ten threads of small changes to a large file are packed, unasked, to near one copy", async () => {
  const text = noise(1, 500_000).toString("base64").replaceAll(/.{80}/g, "$&\n");
  const p = await project({ "large.txt": text });
  const captures = new Map<string, Record<string, string>>();
  const objects = join((await storeOf(p)).repository, "objects");
  let versions = 0;
  const addVersion = async () => {
    if (versions % 3 === 1) await p.ok.fork();
    const id = await p.change({ "large.txt": `${text}${versions}\n` });
    if (versions++ % 10 === 0) captures.set(id, p.files());
  };
  const looseBytes = () =>
    filesUnder(objects).reduce((sum, path) => sum + statSync(join(objects, path)).size, 0);

  // Packing falls due with the last version alone, so on a slow machine too it finds them all.
  do await addVersion();
  while (looseBytes() * (1 + 1 / versions) <= 16 * 1024 * 1024);
  await p.stopHost();
  await addVersion();

  expect((await p.ok.threads()).length).toBeGreaterThanOrEqual(10);
  await expect
    .poll(() => filesUnder(objects))
    .toEqual([/\.idx$/, /\.pack$/].map((name) => expect.stringMatching(name)));
  const { parts, largest } = await p.ok.storage();
  expect(largest).toEqual([{ path: "large.txt", versions, bytes: expect.closeTo(520_000, -5) }]);
  expect(parts.objects).toBeLessThan(2 * 500_000);
  await expectSound(p);
  await expectToRestore(p, captures);
});
