import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder, noise } from "../support/disk.ts";
import { project } from "../support/project.ts";
import { expectSound, expectToRestore, storeOf } from "../support/store.ts";

test("ten threads of small changes to a large file are packed, unasked, to near one copy", async () => {
  const text = noise(1, 500_000).toString("base64").replaceAll(/.{80}/g, "$&\n");
  const p = await project({ "large.txt": text });
  const captures = new Map<string, Record<string, string>>();
  for (let index = 0; index < 40; index++) {
    // A host packs five seconds after it starts. With a new one for each late version, none packs only a part.
    if (index >= 30) await p.stopHost();
    if (index % 4 === 1) await p.ok.fork();
    const id = await p.change({ "large.txt": `${text}${index}\n` });
    if (index % 13 === 0) captures.set(id, p.files());
  }

  const objects = join((await storeOf(p)).repository, "objects");
  await expect
    .poll(() => filesUnder(objects))
    .toEqual([/\.idx$/, /\.pack$/].map((name) => expect.stringMatching(name)));
  const { parts, largest } = await p.ok.storage();
  expect(largest).toEqual([{ path: "large.txt", versions: 40, bytes: expect.closeTo(520_000, -5) }]);
  expect(parts.objects).toBeLessThan(2 * 500_000);
  await expectSound(p);
  await expectToRestore(p, captures);
});

test("a repack gives back the room of what no capture came to hold", async () => {
  const p = await project({ "a.txt": "one" });
  const target = await p.change({});
  p.write({ "large.bin": noise(1, 3_000_000) });
  await p.ok.previewGoto({ target });
  p.remove("large.bin");
  expect((await p.ok.storage()).bytes).toBeGreaterThan(3_000_000);
  expect((await p.ok.storage({ repack: true })).bytes).toBeLessThan(300_000);
  await p.ok.verify();
});
