import type { Anchor } from "./anchor.ts";
import { addedWords, searchWords } from "./changed-words.ts";
import { mayBeSource } from "./languages/index.ts";
import { type Place, textOf } from "./place.ts";
import type { Change, Sources } from "./sources.ts";

/** The orphans whose file changed, or whose name or words were just written somewhere. */
export async function orphansToRetry(
  sources: Sources,
  changes: Change[],
  orphans: Anchor[],
): Promise<Anchor[]> {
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
