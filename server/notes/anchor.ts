import { LRUCache } from "lru-cache";
import type { Found } from "../protocol/notes.ts";
import type { NoteRevision } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { languageOf } from "./languages/index.ts";
import { type Bag, dice, overlap, sequenceBag } from "./matching/bag.ts";
import { tokenize, wordsOf } from "./matching/tokens.ts";
import { type Place, textOf } from "./place.ts";
import type { Sources } from "./sources.ts";

/** Where a note is in one state of the files. It is plain data, and is never changed. */
export interface Anchor {
  /** For an orphan, where it was last seen. */
  place: Place;
  found: Found;
  /** The capture in which an author chose the place. */
  attachedIn: string;
  /** The code as it was when the note was last written or confirmed. */
  baseline: Place;
  /** It is doubtful, or its code is little like the baseline. */
  review: boolean;
  /** Since it was last written or confirmed, it went to a place that may be another one. */
  doubtful?: boolean;
  extracted?: string[];
  /** While its file does not parse: where it was when it last did. */
  intact?: Place;
  /** Set on an orphan: the tree that it was last seen in, and where it may belong. */
  lost?: { tree: ObjectId; candidates: Place[] };
}

/** Code that is less like its baseline than this has changed much. */
const MUCH_THE_SAME = 0.5;
const MAX_COMPARED = 256 * 1024;

/** Many notes can be on one symbol. */
const verdicts = new LRUCache<string, boolean>({ max: 1000 });

export function attachedAt(place: Place, capture: string): Anchor {
  return { place, found: "author", attachedIn: capture, baseline: place, review: false };
}

/** Its author has seen the code as it is now. */
export function confirmed(anchor: Anchor): Anchor {
  return anchor.lost
    ? anchor
    : { ...anchor, baseline: anchor.place, review: false, doubtful: undefined, extracted: undefined };
}

/** With what another anchor of its note has been confirmed against. */
export async function withBaseline(
  sources: Sources,
  anchor: Anchor,
  { baseline, doubtful }: Anchor,
): Promise<Anchor> {
  return {
    ...anchor,
    baseline,
    doubtful,
    review: doubtful || (await changedMuch(sources, baseline, anchor.place)),
  };
}

export async function changedMuch(sources: Sources, baseline: Place, place: Place): Promise<boolean> {
  if (baseline.blob === place.blob) return false;
  const key = JSON.stringify(
    [baseline, place].map(({ blob, symbol, lines }) => [blob, symbol?.start, lines]),
  );
  const known = verdicts.get(key);
  if (known !== undefined) return known;
  const both = overlap(await termsOf(sources, baseline), await termsOf(sources, place));
  const verdict = both.first + both.second > 0 && dice(both) < MUCH_THE_SAME;
  verdicts.set(key, verdict);
  return verdict;
}

/** Neither layout, comments nor the symbol's own name count. */
async function termsOf(sources: Sources, place: Place): Promise<Bag> {
  const text = (await textOf(sources, place)).slice(0, MAX_COMPARED);
  const language = languageOf(place.path, "");
  const tokens = language ? tokenize(text, language).code : wordsOf(text);
  return sequenceBag(tokens.filter((token) => token !== place.symbol?.name));
}

/** One note as one capture sees it. */
export interface Note {
  revision: NoteRevision;
  /** The capture that added this revision. */
  revisedIn: string;
  anchor: Anchor;
}

/** By id, in the order in which they were written. */
export type NoteView = ReadonlyMap<string, Note>;
