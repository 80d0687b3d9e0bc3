import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines } from "../../server/files/merge-lines.ts";
import { folderForTest } from "../support/disk.ts";

const labels = { ours: "ours", theirs: "theirs" };

async function merge(base, ours, theirs, encoding: BufferEncoding = "latin1", folder = folderForTest()) {
  const [b, o, t] = [base, ours, theirs].map((text) => Buffer.from(text, encoding));
  const merged = await mergeLines(folder, { base: b, ours: o, theirs: t }, labels);
  expect(readdirSync(folder)).toEqual([]);
  return merged && { text: merged.bytes.toString(encoding), clean: merged.clean };
}

test("bytes that are not UTF-8, and a last line without an ending, pass through", async () => {
  expect(await merge("caf\xe9\n-\nend", "CAF\xc9\n-\nend", "caf\xe9\n-\nEND")).toEqual({
    text: "CAF\xc9\n-\nEND",
    clean: true,
  });
});

test("a conflict is marked with the file's own line ending", async () => {
  expect(await merge("a\r\nb", "a\r\nours", "a\r\ntheirs")).toEqual({
    text: "a\r\n<<<<<<< ours\r\nours\r\n=======\r\ntheirs\r\n>>>>>>> theirs\r\n",
    clean: false,
  });
});

test("UTF-16 is merged and marked in UTF-16, and a binary file is not merged", async () => {
  const base = "\ufeffé\r\n-\r\nb\r\n";
  expect(await merge(base, base.replace("é", "日"), base.replace("b", "😀"), "utf16le")).toEqual({
    text: "\ufeff日\r\n-\r\n😀\r\n",
    clean: true,
  });
  expect(await merge("", "\ufeffa\n", "\ufeffb\n", "utf16le")).toEqual({
    text: "\ufeff<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
    clean: false,
  });
  expect(await merge(base, `${base}\ud800`, base.replace("é", "e"), "utf16le")).toBeUndefined();
  expect(await merge("\0\n-\nb", "\0\0\n-\nb", "\0\n-\nc")).toBeUndefined();
});

test("it agrees with git on what merges, and on the result, where lines repeat", async () => {
  const [folder, repository] = [folderForTest(), folderForTest()];
  const line = fc.constantFrom("}\n", "}\n", "\n", "\n", "  return;\r\n", "if (a) {\n", "// caf\xe9\n");
  const edit = fc.record({ at: fc.nat(16), removed: fc.nat(2), added: fc.array(line, { maxLength: 3 }) });
  const edits = fc.array(edit, { minLength: 1, maxLength: 2 });
  const edited = (lines, list) =>
    list.reduce((now, { at, removed, added }) => now.toSpliced(at, removed, ...added), lines).join("");

  await fc.assert(
    fc.asyncProperty(
      fc.array(line, { minLength: 16, maxLength: 16 }),
      edits,
      edits,
      async (lines, our, their) => {
        const texts = { ours: edited(lines, our), base: lines.join(""), theirs: edited(lines, their) };
        for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text, "latin1");
        const git = spawnSync("git", ["merge-file", "-p", "ours", "base", "theirs"], {
          cwd: folder,
          encoding: "latin1",
        });
        const merged = await merge(texts.base, texts.ours, texts.theirs, "latin1", repository);
        expect(merged.clean).toBe(git.status === 0);
        if (merged.clean) expect(merged.text).toBe(git.stdout);
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});
