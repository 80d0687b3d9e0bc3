import { append, groupBy, highest } from "../groups.ts";
import { dice, overlap, sequenceBag, type Weigh } from "./bag.ts";
import type { Entity } from "./entity.ts";

/** Up to this many symbols are all compared; among more, only the likeliest. */
const FEW = 12;
/** A term that more symbols hold singles none of them out. */
const COMMON = 64;
const MAX_HELPERS = 6;

/** Finds what a symbol may have become without comparing it with every other. */
export class Shortlist {
  readonly #holders = new Map<number, Entity[]>();
  readonly #byName: Map<string, Entity[]>;
  readonly #byToken: Map<string, Entity[]>;
  readonly #byAddress: Map<string, Entity[]>;
  readonly #byPath: Map<string, Entity[]>;
  readonly #helpers = new Map<Entity, Entity[]>();

  /** `arrivals` are the symbols after the change that are not matched yet. */
  constructor(
    arrivals: Entity[],
    private readonly weigh: Weigh,
  ) {
    this.#byName = groupBy(arrivals, ({ name }) => name);
    this.#byToken = groupBy(arrivals, ({ token }) => token);
    this.#byAddress = groupBy(arrivals, ({ address }) => address);
    this.#byPath = groupBy(arrivals, ({ file }) => file.path);
    for (const entity of arrivals) {
      for (const term of termsOf(entity)) append(this.#holders, term, entity);
    }
  }

  for(before: Entity): Entity[] {
    const shared = new Map<Entity, number>();
    for (const term of termsOf(before)) {
      const holders = this.#holders.get(term) ?? [];
      if (holders.length > COMMON) continue;
      const weight = this.weigh(term);
      for (const holder of holders) shared.set(holder, (shared.get(holder) ?? 0) + weight);
    }
    const size = before.profile.terms.size;
    const alike = [...shared]
      .filter(([after]) => canBecome(before, after))
      .map(([after, weight]): [Entity, number] => [after, weight / (size + after.profile.terms.size + 1)]);
    const listed = new Set([
      ...nearest(before, this.#byAddress.get(before.address)),
      ...nearest(before, this.#byName.get(before.name)),
      ...highest(alike, FEW),
      ...nearest(before, this.#byPath.get(before.file.path)),
    ]);
    return [...listed].filter((after) => canBecome(before, after));
  }

  namesakesOf(before: Entity): Entity[] {
    return nearest(before, this.#byName.get(before.name)).filter((after) => canBecome(before, after));
  }

  /** Those that have the name of `before` now, and hand work to `after`. */
  wrappersOf(before: Entity, after: Entity): Entity[] {
    const likeness = ({ parameters }: Entity): number =>
      dice(overlap(sequenceBag(before.parameters), sequenceBag(parameters)));
    const handsOn = (from: Entity): boolean => this.helpersOf(from).includes(after);
    const namesakes = this.namesakesOf(before);
    return namesakes.filter(
      (namesake) =>
        namesake !== after &&
        (namesake.address === before.address ||
          (namesakes.length === 1 && namesake.file === after.file && before.role === "callable")) &&
        (handsOn(namesake) || (after.name !== before.name && this.helpersOf(namesake).some(handsOn))) &&
        // An overload mentions its namesakes when it calls them, and when it calls itself.
        (after.address !== before.address || likeness(namesake) > likeness(after)),
    );
  }

  /** The new symbols that a symbol uses, other than those inside it. */
  helpersOf(after: Entity): Entity[] {
    const helpers =
      this.#helpers.get(after) ??
      // A constructor calls another as `this`.
      [...after.profile.mentions]
        .map((token) => (token === "this" && after.isConstructor ? after.token : token))
        .flatMap((token) => nearest(after, this.#byToken.get(token)))
        .filter((other) => other !== after && other.role === after.role)
        .filter((other) => !after.encloses(other) && !other.encloses(after))
        .sort((a, b) => Number(b.file === after.file) - Number(a.file === after.file))
        .slice(0, MAX_HELPERS);
    this.#helpers.set(after, helpers);
    return helpers;
  }
}

function termsOf({ profile }: Entity): number[] {
  return [...profile.terms.keys(), ...profile.bags.name.keys(), ...profile.bags.header.keys()];
}

/** A function can turn into a constant or a class, but only its name can show that. */
function canBecome(before: Entity, after: Entity): boolean {
  if (before.family !== after.family) return false;
  if (before.role === after.role) return true;
  return before.name === after.name && !before.isConstructor && !after.isConstructor;
}

function nearest(to: Entity, entities: Entity[] = []): Entity[] {
  if (entities.length <= FEW) return entities;
  const closeness = entities.map((entity): [Entity, number] => [entity, -Math.abs(entity.index - to.index)]);
  return highest(closeness, FEW);
}
