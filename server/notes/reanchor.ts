import type { ObjectId } from "../protocol/snapshot.ts";
import { type Anchor, changedMuch } from "./anchor.ts";
import { addedWords, searchWords } from "./changed-words.ts";
import { follow } from "./follow.ts";
import { groupBy } from "./groups.ts";
import { mayBeSource } from "./languages/index.ts";
import { type Outcome, type Place, textOf } from "./place.ts";
import type { Change, Sources } from "./sources.ts";

/** One move from a tree to the next state of the files. */
export interface Step {
  from: ObjectId;
  /** What differs between any tree and the next state. */
  changesSince(tree: ObjectId): Change[];
  blobAt(path: string): ObjectId | undefined;
  /** A tree from a little before `from`. Code can be copied in one capture and deleted in a later one. */
  earlier?(anchor: Anchor): ObjectId | undefined;
}

/** How many captures away a copy of deleted code is looked for. */
export const LOOK_BACK = 24;

/** The anchors that a step changes, each with what takes its place. */
export async function reanchor(
  sources: Sources,
  step: Step,
  anchors: Anchor[],
): Promise<Map<Anchor, Anchor>> {
  const changes = step.changesSince(step.from);
  const changed = new Set(changes.map(({ path }) => path));
  const next = new Map<Anchor, Anchor>();

  const touched = anchors.filter(({ lost, place }) => !lost && changed.has(place.path));
  const outcomes = await follow(
    sources,
    changes,
    touched.map(({ place }) => place),
  );
  const missing: Anchor[] = [];
  for (const anchor of touched) {
    const outcome = outcomes.get(anchor.place) ?? { candidates: [] };
    if (!outcome.place) missing.push(anchor);
    next.set(anchor, await after(sources, anchor, outcome, step.from));
  }
  for (const [tree, group] of groupBy(missing, (anchor) => step.earlier?.(anchor))) {
    if (tree === undefined || tree === step.from) continue;
    for (const [anchor, outcome] of await searchAgain(sources, step, step.changesSince(tree), group)) {
      if (outcome.place) next.set(anchor, await after(sources, anchor, outcome, tree));
    }
  }

  const orphans = await mayBeBack(
    sources,
    changes,
    anchors.filter(({ lost }) => lost),
  );
  for (const [tree, group] of groupBy(orphans, ({ lost }) => lost?.tree ?? step.from)) {
    const news = step.changesSince(tree).filter(({ path }) => changed.has(path));
    for (const [anchor, outcome] of await searchAgain(sources, step, news, group)) {
      next.set(anchor, await after(sources, anchor, outcome, tree));
    }
  }
  return next;
}

/** Takes an anchor from the tree that it was last seen in to quite another state, such as another thread's. */
export async function carry(sources: Sources, step: Step, anchor: Anchor): Promise<Anchor> {
  if (step.blobAt(anchor.place.path) === anchor.place.blob) return { ...anchor, lost: undefined };
  const outcomes = await searchAgain(sources, step, step.changesSince(step.from), [anchor]);
  return after(sources, anchor, outcomes.get(anchor) ?? { candidates: [] }, step.from);
}

async function after(sources: Sources, anchor: Anchor, outcome: Outcome, tree: ObjectId): Promise<Anchor> {
  if (!outcome.place) return { ...anchor, lost: { tree, candidates: outcome.candidates } };
  const { place, found } = outcome;
  const isSameCode = found === "file" ? place.blob === anchor.place.blob : !found && place.symbol;
  const extracted = [...new Set([...(anchor.extracted ?? []), ...(outcome.extracted ?? [])])];
  return {
    place,
    found: found ?? anchor.found,
    attachedIn: anchor.attachedIn,
    baseline: anchor.baseline,
    review: isSameCode ? anchor.review : await changedMuch(sources, anchor.baseline, place),
    extracted: extracted.length > 0 ? extracted : undefined,
  };
}

/** Looks across a wider gap than one step, where position and callers alone are not enough to go by. */
async function searchAgain(
  sources: Sources,
  step: Step,
  changes: Change[],
  anchors: Anchor[],
): Promise<Map<Anchor, Outcome>> {
  const widened = new Map(changes.map((change) => [change.path, change]));
  for (const { path, blob } of anchors.map(({ place }) => place)) {
    widened.set(path, { path, before: blob, after: step.blobAt(path) });
  }
  const outcomes = await follow(
    sources,
    [...widened.values()],
    anchors.map(({ place }) => place),
  );
  return new Map(
    anchors.map((anchor) => {
      const outcome = outcomes.get(anchor.place) ?? { candidates: [] };
      return [
        anchor,
        outcome.place && outcome.found === "context" ? { candidates: [outcome.place] } : outcome,
      ];
    }),
  );
}

/** The orphans whose file changed, or whose name or words were just written somewhere. */
async function mayBeBack(sources: Sources, changes: Change[], orphans: Anchor[]): Promise<Anchor[]> {
  if (orphans.length === 0) return [];
  const written = new Set<string>();
  const marks = new Set<string | undefined>();
  for (const change of changes) {
    marks.add(change.path).add(change.after);
    if (change.before !== undefined && !mayBeSource(change.path)) continue;
    for (const word of await addedWords(sources, change)) written.add(word);
  }
  const back: Anchor[] = [];
  for (const orphan of orphans) {
    const { path, blob, symbol } = orphan.place;
    const words = await wordsAt(sources, orphan.place);
    const isWritten = words.filter((word) => written.has(word)).length * 2 > words.length;
    if (isWritten || marks.has(path) || marks.has(blob) || written.has(symbol?.name ?? "")) back.push(orphan);
  }
  return back;
}

/** A sample is enough to tell whether a closer look is worth it. */
const SAMPLED_WORDS = 100;
const samples = new WeakMap<Place, string[]>();

async function wordsAt(sources: Sources, place: Place): Promise<string[]> {
  const words = samples.get(place) ?? [...searchWords(await textOf(sources, place))].slice(0, SAMPLED_WORDS);
  samples.set(place, words);
  return words;
}
