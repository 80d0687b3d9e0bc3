import fc from "fast-check";
import { expect, test } from "vitest";
import { layOut } from "../../webview/graph/lanes.ts";

/** Nodes oldest first, each as its line and its parent's index. A line in capitals succeeds its parent. */
const nodesOf = (text: string) =>
  text.split(" ").map((word) => ({
    line: word[0],
    parent: word.length > 1 ? Number(word.slice(1)) : undefined,
    succeeds: /[A-Z]/.test(word),
  }));

/** Newest first: a letter is a node, `|` passes by, and `'` bends out of that row's node. */
function draw(text: string) {
  const nodes = nodesOf(text);
  const lanes = layOut(nodes);
  const rows = nodes.map(({ line }, index) => {
    const { lane, leaving, passing } = lanes.row(index);
    const cells = Array(lanes.count).fill(" ");
    for (const stroke of passing) cells[stroke.lane] = "|";
    for (const stroke of leaving) cells[stroke.lane] = "'";
    return cells.with(lane, line).join("").trimEnd();
  });
  return rows.reverse();
}

test("a thread keeps its lane while a fork runs beside it", () => {
  expect(draw("a a0 b1 a1 b2")).toEqual([" b", "a|", "|b", "a'", "a"]);
});

test("forks from a tip each get a lane, and a new thread goes straight on", () => {
  expect(draw("a b0 c0 D0")).toEqual(["D", "| c", "|b|", "a''"]);
});

test("a lane is used again once it is free", () => {
  expect(draw("a b0 a0 c2 a2")).toEqual(["a", "|c", "a'", "|b", "a'"]);
});

test("in any forest, each stroke runs unbroken from a node to its child, and no two share a place", () => {
  const node = fc.record({
    back: fc.nat(8),
    line: fc.constantFrom("a", "b", "c", "d"),
    succeeds: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(node, { minLength: 1, maxLength: 60, size: "max" }), (drafts) => {
      const nodes = drafts.map(({ back, ...rest }, index) => ({
        ...rest,
        parent: back > 0 && back <= index ? index - back : undefined,
      }));
      const lanes = layOut(nodes);
      const rows = nodes.map((_, index) => lanes.row(index));
      const follow = (from: number, lane: number) =>
        rows.findIndex(
          ({ passing }, index) => index > from && !passing.some((stroke) => stroke.lane === lane),
        );

      rows.forEach(({ lane, leaving, passing }, index) => {
        const children = nodes.flatMap(({ parent, line }, child) =>
          parent === index ? { child, line, lane: rows[child].lane } : [],
        );
        const reached = leaving.map((stroke) => ({ ...stroke, child: follow(index, stroke.lane) }));
        expect(reached.toSorted((a, b) => a.child - b.child)).toEqual(children);
        expect(passing.map((stroke) => stroke.lane)).not.toContain(lane);
        const spanning = nodes.filter(
          ({ parent }, child) => parent !== undefined && parent < index && child > index,
        );
        expect(passing).toHaveLength(spanning.length);
      });
    }),
    { seed: 8, numRuns: 60 },
  );
});
