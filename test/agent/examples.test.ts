import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";

test("each example runs as its header says", async () => {
  const p = await withModel();
  const usage = { input: 50, cached: 40, output: 1 };
  p.model.otherwise(({ prompt, results }) => ({
    ...(results.length > 0 ? { text: `Wrote ${prompt}.` } : write("a.txt", prompt)),
    usage,
  }));
  for (const prompt of ["one", "two"]) await p.ok.run({ prompt });
  const example = async (name: string, ...args: string[]) => {
    const options = { cwd: join(import.meta.dirname, "../.."), env: p.env };
    return (
      await promisify(execFile)(
        process.execPath,
        ["--import", "tsx", `examples/${name}.ts`, p.root, ...args],
        options,
      )
    ).stdout;
  };

  expect(await example("branch-at-turn", "1", "three")).toMatch(
    /^1\. \w{8} one\n2\. \w{8} two\nOn fork-1: Wrote three\.\n$/,
  );
  expect(await example("edit", "four")).toBe("Wrote four.\nThis version is on alternative-1.\n");
  expect(await example("regenerate", "other")).toBe(
    "3 / 3, by other: Wrote four.\n80 of 100 input tokens came from the cache.\n",
  );
  expect(await example("rewind")).toBe('Rewound "four".\nmodified: a.txt\n');
  expect(p.read("a.txt")).toBe("one");
});
