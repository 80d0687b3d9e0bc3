import { expect, test } from "vitest";
import { withModel } from "../support/model-project.ts";

test("a conversation can be read from a turn on, and still counts the tokens of all", async () => {
  const p = await withModel({ "a.txt": "a" });
  p.model.otherwise({ text: "Done.", usage: { input: 10, cached: 4, output: 1 } });
  for (const prompt of ["one", "two", "three"]) await p.ok.run({ prompt });
  const read = async (from?: number) => {
    const { turns, omitted, usage } = await p.ok.conversation({ from });
    expect(usage).toEqual({ input: 30, cached: 12, output: 3 });
    return [omitted, ...turns.map(({ prompt }) => prompt)];
  };
  expect(await read()).toEqual([0, "one", "two", "three"]);
  expect(await read(-1)).toEqual([2, "three"]);
  expect(await read(-9)).toEqual([0, "one", "two", "three"]);
  expect(await read(1)).toEqual([1, "two", "three"]);
  expect(await read(9)).toEqual([3]);
});
