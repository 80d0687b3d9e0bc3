import { exactMoves, followFiles } from "./follow-files.ts";
import { followSymbols } from "./follow-symbols.ts";
import type { Outcome, Place } from "./place.ts";
import { type Change, dialectOf, type Sources } from "./sources.ts";

/**
 * Finds places again after a change: two trees in, as the paths that differ, and anchors out.
 * A place whose file did not change has no outcome.
 */
export async function follow(
  sources: Sources,
  changes: Change[],
  places: Place[],
): Promise<Map<Place, Outcome>> {
  const changed = new Set(changes.map(({ path }) => path));
  const touched = places.filter(({ path }) => changed.has(path));
  const moves = exactMoves(changes, new Set(touched.map(({ path }) => path)));
  const outcomes = new Map<Place, Outcome>();
  const [symbols, files]: [Place[], Place[]] = [[], []];
  for (const place of touched) {
    const path = moves.get(place.path)?.path;
    if (path !== undefined && (!place.symbol || dialectOf(path) === dialectOf(place.path))) {
      outcomes.set(place, { place: { ...place, path }, found: "file" });
    } else {
      (place.symbol ? symbols : files).push(place);
    }
  }
  const ofFiles = await followFiles(sources, changes, new Set(files.map(({ path }) => path)));
  for (const place of files) outcomes.set(place, ofFiles.get(place.path) ?? { candidates: [] });
  return new Map([...outcomes, ...(await followSymbols(sources, changes, symbols))]);
}
