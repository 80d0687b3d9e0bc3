import type { Resemblance } from "./resemblance.ts";
import type { Context } from "./surroundings.ts";

export interface Evidence extends Resemblance, Context {
  /** The old symbol's namesake uses this one, so it was split off and is not the part that carries on. */
  extracted: number;
}

/** A match needs this many points. */
export const CONVINCING = 4.4;

/**
 * The points for a pair. Code outweighs a name, so a note stays with its code when the name goes to another.
 * Measures on which unrelated symbols agree a little are squared. The weights are rounded from a fit.
 */
export function scoreOf(is: Evidence): number {
  const name = 2 * is.name ** 2 + 1.2 * is.sameName * is.home;
  const signature = 1.1 * is.header * is.headerSubstance + 1.2 * is.sameHeader;
  const likeness =
    (1.8 * is.body + 3.7 * is.vocabulary ** 2 + 0.9 * is.shape ** 2) * (0.4 + 0.6 * is.substance);
  const identity = 5 * is.sameBody * is.substance * (1 - is.extracted);
  const unlikeness = 5.2 * (1 - Math.max(is.body, is.contained)) ** 2 * is.substance;
  const place = 0.5 * is.home + 0.5 * is.neighbours + 1.6 * is.path;
  const relations = 3.3 * is.callers + 2 * is.members - 6 * is.extracted;
  return name + signature + likeness + identity - unlikeness + is.prose + place + relations;
}
