import type { Resemblance } from "./resemblance.ts";
import type { Context } from "./surroundings.ts";

export type Evidence = Resemblance & Context;

/** A match needs this many points. */
export const CONVINCING = 6;

/** The points for a pair. Code outweighs a name, so a note stays with its code when the name goes to another. */
export function scoreOf(is: Evidence): number {
  const name = 1.5 * is.sameName + 2 * is.name;
  const signature = 1.2 * is.header + 0.3 * is.sameHeader;
  const code = 4 * is.body + 1 * is.sameBody + 1 * is.contained + 1 * is.vocabulary + 1 * is.shape;
  const place = 1.5 * is.home + 1 * is.neighbours + 0.5 * is.path;
  const others = 2 * is.callers + 2 * is.members;
  return name + signature + code * (0.4 + 0.6 * is.substance) + 1.5 * is.prose + place + others;
}
