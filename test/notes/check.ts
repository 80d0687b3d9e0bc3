import { expect } from "vitest";
import { follow } from "../../server/notes/follow.ts";
import { symbolAt } from "../../server/notes/outline.ts";
import { placeIn } from "../../server/notes/place.ts";
import { Sources } from "../../server/notes/sources.ts";

type Files = Record<string, string>;

/** Marks the line that a note is on. It is taken out before the text is parsed. */
export const MARK = "📌";

/** Puts a note on the marked line of `before`, and expects it on that of `after`, or orphaned without one. */
export async function check(before: Files, after: Files) {
  const sources = new Sources(async () => undefined);
  const store = (text?: string) =>
    text === undefined ? undefined : sources.hold(Buffer.from(text.replace(MARK, "")));
  const changes = Object.keys({ ...before, ...after })
    .map((path) => ({ path, before: store(before[path]), after: store(after[path]) }))
    .filter((change) => change.before !== change.after);

  const { path, line } = markIn(before);
  const file = { path, blob: store(before[path]) };
  const place = placeIn(file, symbolAt(await sources.outline(file), line));
  expect(place.symbol?.line, "the mark is on a symbol's name").toBe(line);

  const outcome = (await follow(sources, changes, [place])).get(place);
  expect(outcome.place && { path: outcome.place.path, line: outcome.place.symbol.line }).toEqual(
    markIn(after),
  );
  return outcome;
}

function markIn(files: Files) {
  for (const [path, text] of Object.entries(files)) {
    const index = text.split("\n").findIndex((line) => line.includes(MARK));
    if (index >= 0) return { path, line: index + 1 };
  }
  return undefined;
}
