/** Searches that span more than one step, for when the last step alone misleads. */
import type { Anchor } from "./anchor.ts";
import { follow } from "./follow.ts";
import { groupBy } from "./groups.ts";
import type { Outcome, Place } from "./place.ts";
import type { Change, Sources } from "./sources.ts";
import type { Step } from "./step.ts";

/** For anchors whose code was just deleted, the copies of it that earlier captures made. */
export async function copiesOf(
  sources: Sources,
  step: Step,
  missing: Anchor[],
): Promise<Map<Anchor, Outcome[]>> {
  const copies = new Map<Anchor, Outcome[]>();
  for (const [tree, group] of groupBy(missing, (anchor) => step.earlier?.(anchor))) {
    if (tree === undefined || tree === step.from) continue;
    const changes = await step.changesSince(tree);
    const places = group.map(({ place }) => place);
    const elsewhere = await acrossGap(sources, step, changes, places);
    // A copy in the same file shows as new only against that file as it was back then.
    const back = await follow(sources, waysBack(changes, places), places);
    const former = places.flatMap((place) => back.get(place)?.place ?? []);
    const beside = await acrossGap(sources, step, changes, former);
    for (const anchor of group) {
      const then = back.get(anchor.place)?.place;
      const found = [elsewhere.get(anchor.place), then && beside.get(then)];
      copies.set(
        anchor,
        found.flatMap((outcome) => (outcome?.place ? asCopy(anchor.place, outcome) : [])),
      );
    }
  }
  return copies;
}

/** What lived beside the original may be a sibling: one that is only like it, a namesake with other code, or a member of another class. */
function asCopy(original: Place, outcome: Outcome & { place: Place }): Outcome {
  const { place, onlyAlike, found } = outcome;
  if (onlyAlike || found === "name") return { candidates: [place] };
  return place.symbol?.container === original.symbol?.container ? outcome : { ...outcome, doubtful: true };
}

/** Half-typed code can lead an anchor astray, so once its file is whole again an earlier place is the better guide. */
export async function repaired(
  sources: Sources,
  step: Step,
  changes: Change[],
  anchors: Anchor[],
): Promise<Map<Anchor, Outcome>> {
  const outcomes = new Map<Anchor, Outcome>();
  const now = new Map(changes.map(({ path, after }) => [path, after]));
  const unsure = anchors.filter(({ intact }) => intact && now.has(intact.path));
  for (const group of groupBy(unsure, ({ intact }) => intact?.blob).values()) {
    const found = await acrossGap(
      sources,
      step,
      changes,
      group.flatMap(({ intact }) => intact ?? []),
    );
    for (const anchor of group) {
      const outcome = anchor.intact && found.get(anchor.intact);
      if (outcome?.place && !outcome.place.symbol?.broken)
        outcomes.set(anchor, { ...outcome, found: outcome.found ?? "name" });
    }
  }
  for (const anchor of anchors) {
    const { baseline } = anchor;
    if (now.get(baseline.path) === baseline.blob) outcomes.set(anchor, { place: baseline, found: "code" });
  }
  return outcomes;
}

/** A gap of more than one step holds more look-alikes, so a weak match is only a candidate, and lines in another file are in doubt. */
export async function acrossGap(
  sources: Sources,
  step: Step,
  changes: Change[],
  places: Place[],
): Promise<Map<Place, Outcome>> {
  const widened = new Map(changes.map((change) => [change.path, change]));
  for (const { path, blob } of places) widened.set(path, { path, before: blob, after: step.blobAt(path) });
  const outcomes = await follow(sources, [...widened.values()], places);
  for (const [place, outcome] of outcomes) {
    if (!outcome.place) continue;
    const { path, symbol } = outcome.place;
    const isElsewhere = path !== place.path || symbol?.container !== place.symbol?.container;
    if (outcome.weak || (outcome.onlyAlike && isElsewhere))
      outcomes.set(place, { candidates: [outcome.place] });
    else if (place.lines && outcome.found === "code") outcomes.set(place, { ...outcome, doubtful: true });
  }
  return outcomes;
}

/** From the files that the places are in, to what those files were before the changes. */
function waysBack(changes: Change[], places: Place[]): Change[] {
  const blobs = new Map(places.map(({ path, blob }) => [path, blob]));
  return changes
    .map(({ path, before }) => ({ path, before: blobs.get(path), after: before }))
    .filter(({ before, after }) => before !== undefined && after !== undefined && before !== after);
}
