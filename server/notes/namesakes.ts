import { posix } from "node:path";
import { groupBy } from "./groups.ts";
import { pathLikeness } from "./matching/resemblance.ts";
import type { Change } from "./sources.ts";

/** Added and deleted files by name. A file that moves mostly keeps its name, which is the quickest way to it. */
export class Namesakes {
  readonly #added: Map<string, Change[]>;
  readonly #deleted: Map<string, Change[]>;

  constructor(changes: Change[]) {
    this.#added = groupBy(
      changes.filter(({ before }) => before === undefined),
      nameOf,
    );
    this.#deleted = groupBy(
      changes.filter(({ after }) => after === undefined),
      nameOf,
    );
  }

  /** The added file that a deleted one most likely became, and then any deleted one that is closer to it. */
  around(deleted: { path: string }): Change[] {
    const target = closest(deleted, this.#added.get(nameOf(deleted)));
    if (!target) return [];
    const rival = closest(target, this.#deleted.get(nameOf(deleted)));
    return rival && rival.path !== deleted.path ? [target, rival] : [target];
  }
}

/** The one whose path is most like the file's. */
export function closest<File extends { path: string }>(
  file: { path: string },
  options: File[] = [],
): File | undefined {
  if (options.length <= 1) return options[0];
  // Thousands of files can be alike, so the common ending of the paths narrows them down first.
  const endings = groupBy(options, ({ path }) => commonEnding(file.path, path));
  const nearest = endings.get(Math.max(...endings.keys())) ?? [];
  return nearest.reduce((a, b) =>
    pathLikeness(file.path, b.path) > pathLikeness(file.path, a.path) ? b : a,
  );
}

function commonEnding(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first.at(-1 - length) === second.at(-1 - length)) length++;
  return length;
}

function nameOf({ path }: { path: string }): string {
  return posix.basename(path);
}
