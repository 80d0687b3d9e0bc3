import fc from "fast-check";
import { expect, test } from "vitest";
import { type Anchor, attachedAt } from "../../server/notes/anchor.ts";
import { placeIn } from "../../server/notes/place.ts";
import { reanchor } from "../../server/notes/reanchor.ts";
import { Sources } from "../../server/notes/sources.ts";
import { samples } from "./samples.ts";

/** Puts a note on every symbol, takes the file through some states, and gives the anchors in the last. */
async function through(path: string, texts: string[]) {
  const sources = new Sources(async () => undefined);
  // A tree of one file goes by that file's id.
  const [first, ...trees] = texts.map((text) => sources.hold(Buffer.from(text)));
  const file = { path, blob: first };
  let anchors: Anchor[] = (await sources.outline(file)).symbols.map((one) =>
    attachedAt(placeIn(file, one), ""),
  );
  let from = first;
  for (const to of trees) {
    const changesSince = (tree: string) => (tree === to ? [] : [{ path, before: tree, after: to }]);
    const next = await reanchor(
      sources,
      { from, changesSince, blobAt: () => to, earlier: () => first },
      anchors,
    );
    anchors = anchors.map((anchor) => next.get(anchor) ?? anchor);
    from = to;
  }
  return anchors.map(({ lost, place: { symbol } }) =>
    lost ? "orphaned" : `${symbol.name} ${symbol.line}:${symbol.column}`,
  );
}

test.each(Object.entries(samples))(
  "every note in %s is back once the typing is done",
  async (path, { text }) => {
    const whole = await through(path, [text]);
    const slip = fc
      .tuple(
        fc.nat(text.length),
        fc.constantFrom(0, 1, 3, 20, text.length),
        fc.constantFrom("", "{", "}", "(", '"', "/*", "\n"),
      )
      .map(([at, deleted, typed]) => text.slice(0, at) + typed + text.slice(at + deleted));
    await fc.assert(
      fc.asyncProperty(fc.array(slip, { minLength: 1, maxLength: 2 }), async (slips) => {
        expect(await through(path, [text, ...slips, text])).toEqual(whole);
        const edited = await through(path, [text, ...slips, `${text}\n`]);
        expect(edited.filter((place, index) => place !== "orphaned" && place !== whole[index])).toEqual([]);
      }),
      { seed: 1, numRuns: 40, endOnFailure: true },
    );
  },
);
