import { append, highest } from "./groups.ts";
import { wordsOf } from "./matching/tokens.ts";
import type { Change, Sources } from "./sources.ts";

type Side = "before" | "after";

/** A word that more files lost or gained points to none of them. */
const COMMON = 200;
/** Only the start of a longer file is searched. */
const MAX_SEARCHED = 2 * 1024 * 1024;

/**
 * Which changed files lost or gained which words. It finds the few files worth parsing among thousands, at the
 * cost of reading each once.
 */
export class ChangedWords {
  readonly #files = { before: new Map<string, Change[]>(), after: new Map<string, Change[]>() };
  /** How many different words each file lost and gained. */
  readonly #sizes = { before: new Map<Change, number>(), after: new Map<Change, number>() };

  private constructor(private readonly total: number) {}

  /** Only the `wanted` words can be asked for later. */
  static async index(sources: Sources, changes: Change[], wanted: Set<string>): Promise<ChangedWords> {
    const index = new ChangedWords(changes.length);
    for (const change of changes) {
      const before = linesOf(await sources.text(change.before));
      const after = linesOf(await sources.text(change.after));
      index.#add("before", change, wordsOnlyIn(before, after), wanted);
      index.#add("after", change, wordsOnlyIn(after, before), wanted);
    }
    return index;
  }

  /** The files whose removed (`before`) or added (`after`) lines hold most of the words, rare ones above all. */
  holding(side: Side, words: Set<string>, count: number): Change[] {
    const scores = new Map<Change, number>();
    for (const word of words) {
      const files = this.#files[side].get(word) ?? [];
      if (files.length > COMMON) continue;
      const rarity = Math.log(1 + this.total / files.length);
      for (const file of files) scores.set(file, (scores.get(file) ?? 0) + rarity);
    }
    // A large file holds many words by chance.
    const discounted = [...scores].map(([file, score]): [Change, number] => [
      file,
      score / (words.size + (this.#sizes[side].get(file) ?? 0)) ** 0.15,
    ]);
    return highest(discounted, count);
  }

  #add(side: Side, change: Change, words: Set<string>, wanted: Set<string>): void {
    this.#sizes[side].set(change, words.size);
    for (const word of words) if (wanted.has(word)) append(this.#files[side], word, change);
  }
}

/** The words on the lines that a change added. */
export async function addedWords(sources: Sources, { before, after }: Change): Promise<Set<string>> {
  return wordsOnlyIn(linesOf(await sources.text(after)), linesOf(await sources.text(before)));
}

export function searchWords(text: string): Set<string> {
  return new Set(wordsOf(text.slice(0, MAX_SEARCHED)));
}

function linesOf(text: string): string[] {
  return text.slice(0, MAX_SEARCHED).split("\n");
}

/** The words of the lines that one text has more often than the other. */
function wordsOnlyIn(lines: string[], others: string[]): Set<string> {
  const spare = new Map<string, number>();
  for (const line of others) spare.set(line, (spare.get(line) ?? 0) + 1);
  const only = lines.filter((line) => {
    const left = spare.get(line) ?? 0;
    if (left > 0) spare.set(line, left - 1);
    return left === 0;
  });
  return searchWords(only.join("\n"));
}
