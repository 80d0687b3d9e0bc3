/** Keeps notes on their code as files change: two trees in, anchors out. */
import type { ObjectId } from "../protocol/snapshot.ts";
import { type Anchor, changedMuch } from "./anchor.ts";
import { follow } from "./follow.ts";
import { acrossGap, copiesOf, repaired } from "./gaps.ts";
import { groupBy } from "./groups.ts";
import { orphansToRetry } from "./orphan-retry.ts";
import type { Outcome, Place } from "./place.ts";
import type { Sources } from "./sources.ts";
import type { Step } from "./step.ts";

const NOWHERE: Outcome = { candidates: [] };

/** The anchors that a step changes, each with what takes its place. */
export async function reanchor(
  sources: Sources,
  step: Step,
  anchors: Anchor[],
): Promise<Map<Anchor, Anchor>> {
  const changes = await step.changesSince(step.from);
  const changed = new Set(changes.map(({ path }) => path));
  const isTouched = ({ path }: Place): boolean => changed.has(path);
  const touched = anchors.filter(({ lost, place }) => !lost && isTouched(place));
  const orphans = anchors.filter(({ lost }) => lost);
  const candidates = orphans.flatMap(({ lost }) => lost?.candidates ?? []);
  const outcomes = await follow(sources, changes, [...touched.map(({ place }) => place), ...candidates]);

  const next = new Map<Anchor, Anchor>();
  const missing = touched.filter(({ place }) => !outcomes.get(place)?.place);
  const copies = await copiesOf(sources, step, missing);
  for (const anchor of touched) {
    const options = [outcomes.get(anchor.place) ?? NOWHERE, ...(copies.get(anchor) ?? [])];
    const outcome = options.find(({ place }) => place) ?? options.find(offersAny) ?? NOWHERE;
    next.set(anchor, await anchorAfter(sources, anchor, outcome, step.from));
  }

  // A person picks a candidate by its line, so candidates are followed too.
  for (const orphan of orphans) {
    if (!orphan.lost?.candidates.some(isTouched)) continue;
    const moved = orphan.lost.candidates.flatMap((one) =>
      isTouched(one) ? (outcomes.get(one)?.place ?? []) : one,
    );
    next.set(orphan, { ...orphan, lost: { ...orphan.lost, candidates: moved } });
  }
  const hopeful = await orphansToRetry(sources, changes, orphans);
  for (const [tree, group] of groupBy(hopeful, ({ lost }) => lost?.tree ?? step.from)) {
    const news = (await step.changesSince(tree)).filter(({ path }) => changed.has(path));
    const found = await acrossGap(
      sources,
      step,
      news,
      group.map(({ place }) => place),
    );
    for (const orphan of group) {
      const outcome = found.get(orphan.place) ?? NOWHERE;
      if (offersAny(outcome)) next.set(orphan, await anchorAfter(sources, orphan, outcome, tree));
    }
  }

  for (const [anchor, outcome] of await repaired(sources, step, changes, [...touched, ...orphans])) {
    next.set(anchor, await anchorAfter(sources, anchor, outcome, step.from));
  }
  return next;
}

/** Takes an anchor from the tree that it was last seen in to quite another state, such as another thread's. */
export async function transplant(sources: Sources, step: Step, anchor: Anchor): Promise<Anchor> {
  if (step.blobAt(anchor.place.path) === anchor.place.blob) return { ...anchor, lost: undefined };
  const outcomes = await follow(sources, await step.changesSince(step.from), [anchor.place]);
  return anchorAfter(sources, anchor, outcomes.get(anchor.place) ?? NOWHERE, step.from);
}

async function anchorAfter(
  sources: Sources,
  anchor: Anchor,
  outcome: Outcome,
  tree: ObjectId,
): Promise<Anchor> {
  if (!outcome.place) return { ...anchor, lost: { tree, candidates: outcome.candidates } };
  const { place, found, extracted = [] } = outcome;
  const doubtful = (outcome.doubtful || anchor.doubtful) && !isBackAt(anchor.baseline, place);
  const isSameCode = place.blob === anchor.place.blob || ((place.symbol ?? place.lines) && !found);
  return {
    place,
    found: found ?? anchor.found,
    attachedIn: anchor.attachedIn,
    baseline: anchor.baseline,
    intact: place.symbol?.broken ? (anchor.place.symbol?.broken ? anchor.intact : anchor.place) : undefined,
    review: doubtful || (isSameCode ? anchor.review : await changedMuch(sources, anchor.baseline, place)),
    doubtful,
    extracted:
      extracted.length > 0 ? [...new Set([...(anchor.extracted ?? []), ...extracted])] : anchor.extracted,
  };
}

function offersAny(outcome: Outcome): boolean {
  return outcome.place !== undefined || outcome.candidates.length > 0;
}

/** A name that was half typed, or changed and changed back, leaves no doubt. */
function isBackAt({ path, blob, symbol }: Place, now: Place): boolean {
  if (!symbol) return blob === now.blob;
  return path === now.path && symbol.name === now.symbol?.name && symbol.container === now.symbol.container;
}
