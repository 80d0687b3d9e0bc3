import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines } from "../../server/files/merge-lines.ts";
import { folderForTest } from "../support/disk.ts";

const labels = { ours: "ours", theirs: "theirs" };

function merge(base, ours, theirs) {
  const [b, o, t] = [base, ours, theirs].map((text) => Buffer.from(text, "latin1"));
  const { bytes, clean } = mergeLines({ base: b, ours: o, theirs: t }, labels);
  return { text: bytes.toString("latin1"), clean };
}

test("bytes that are not UTF-8, and a last line without an ending, pass through", () => {
  expect(merge("caf\xe9\n-\nend", "CAF\xc9\n-\nend", "caf\xe9\n-\nEND")).toEqual({
    text: "CAF\xc9\n-\nEND",
    clean: true,
  });
});

test("a conflict is marked with the file's own line ending", () => {
  expect(merge("a\r\nb", "a\r\nours", "a\r\ntheirs")).toEqual({
    text: "a\r\n<<<<<<< ours\r\nours\r\n=======\r\ntheirs\r\n>>>>>>> theirs\r\n",
    clean: false,
  });
});

test("it agrees with git on what merges, and on the result", () => {
  const folder = folderForTest();
  const edits = fc.array(
    fc.constantFrom("keep", "keep", "keep", "keep", "keep", "keep", "change", "delete", "insert"),
    {
      minLength: 10,
      maxLength: 10,
    },
  );
  const edited = (list, side) =>
    list
      .map(
        (edit, n) =>
          ({ keep: `${n}\n`, change: `${side}${n}\n`, delete: "", insert: `${n}\n${side}+${n}\n` })[edit],
      )
      .join("");
  const base = edited(Array(10).fill("keep"), "");

  fc.assert(
    fc.property(edits, edits, (ourEdits, theirEdits) => {
      const texts = { ours: edited(ourEdits, "o"), base, theirs: edited(theirEdits, "t") };
      for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text);
      const git = spawnSync("git", ["merge-file", "-p", "ours", "base", "theirs"], {
        cwd: folder,
        encoding: "utf8",
      });
      const merged = merge(base, texts.ours, texts.theirs);
      expect(merged.clean).toBe(git.status === 0);
      if (merged.clean) expect(merged.text).toBe(git.stdout);
    }),
    { seed: 1, numRuns: 200 },
  );
});
