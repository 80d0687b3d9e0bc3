import { append } from "../groups.ts";
import type { SourceFile } from "../sources.ts";
import { type Bag, bagOf, dice, overlap } from "./bag.ts";
import type { Entity } from "./entity.ts";
import { pathLikeness } from "./resemblance.ts";

/** What the symbols already matched say about a pair. Each measure runs from 0 to 1. */
export interface Context {
  /** They are in the same container, or at the top of the same file. */
  home: number;
  /** They have the same symbols before and after them. */
  neighbours: number;
  /** Code that used the one now uses the other. */
  callers: number;
  /** The members of the one went to the other. */
  members: number;
}

/** How far to look for a sibling that stayed. */
const NEIGHBOURHOOD = 20;

/** The matches so far, as evidence for the next. */
export class Surroundings {
  /** By name, the edited symbols that no longer mention it, or mention it less. */
  readonly #formerUsers = new Map<string, Entity[]>();
  readonly #gained = new Map<Entity, Set<string>>();
  readonly #successors: Map<SourceFile, SourceFile | undefined>;

  constructor(before: SourceFile[], after: SourceFile[]) {
    const added = after.filter((file) => !before.some(({ path }) => path === file.path));
    this.#successors = new Map(
      before.map((file) => [file, after.find(({ path }) => path === file.path) ?? renamed(file, added)]),
    );
  }

  /** Takes in a match whose code changed. */
  learn(before: Entity, after: Entity): void {
    if (before.role === "container") return;
    const balance = new Map<string, number>();
    for (const token of before.profile.body) balance.set(token, (balance.get(token) ?? 0) - 1);
    for (const token of after.profile.body) balance.set(token, (balance.get(token) ?? 0) + 1);
    const gained = new Set<string>();
    for (const [token, change] of balance) {
      if (change < 0) append(this.#formerUsers, token, before);
      if (change > 0 && !before.profile.mentions.has(token)) gained.add(token);
    }
    this.#gained.set(before, gained);
  }

  contextOf(before: Entity, after: Entity): Context {
    const home = this.#shareHome(before, after);
    return {
      home: Number(home),
      neighbours: (sameNeighbour(before, after, -1, home) + sameNeighbour(before, after, 1, home)) / 2,
      callers: this.#callers(before, after),
      members: sharedMembers(before, after),
    };
  }

  #shareHome(before: Entity, after: Entity): boolean {
    if (before.parent?.partner) return before.parent.partner === after.parent;
    return (
      this.#successors.get(before.file) === after.file && before.symbol.container === after.symbol.container
    );
  }

  #callers(before: Entity, after: Entity): number {
    const users = this.#formerUsers.get(before.token) ?? [];
    const switched = users.filter((user) => this.#gained.get(user)?.has(after.token));
    return switched.length && switched.length / users.length;
  }
}

/** The new file that a deleted one lives on as, going by its path and the names that it declares. */
function renamed(file: SourceFile, added: SourceFile[]): SourceFile | undefined {
  const namesIn = ({ outline }: SourceFile): Bag => bagOf(outline.symbols.map(({ name }) => name));
  const names = namesIn(file);
  const scores = added.map((other): [SourceFile, number] => [
    other,
    dice(overlap(names, namesIn(other))) + pathLikeness(file.path, other.path),
  ]);
  const [best, second] = scores.filter(([, score]) => score >= 1).sort(([, a], [, b]) => b - a);
  return best?.[1] === second?.[1] ? undefined : best?.[0];
}

/** Compares the nearest siblings, in one direction, that went the same way as this pair would. */
function sameNeighbour(before: Entity, after: Entity, step: -1 | 1, home: boolean): number {
  const [old, now] = [stayer(before, after, step), stayer(after, before, step)];
  if (old.entity ? old.entity.partner !== now.entity : now.entity || !home) return 0;
  // Among several that were replaced side by side, the first goes with the first.
  return old.distance === now.distance ? 1 : 0.6;
}

function stayer(from: Entity, other: Entity, step: -1 | 1): { entity?: Entity; distance: number } {
  for (let distance = 1; distance <= NEIGHBOURHOOD; distance++) {
    const entity = from.siblings[from.index + step * distance];
    if (!entity || entity.partner?.siblings === other.siblings) return { entity, distance };
  }
  return { entity: from, distance: Infinity };
}

function sharedMembers(before: Entity, after: Entity): number {
  const moved = before.children.filter(({ partner }) => partner?.parent === after).length;
  return moved && (2 * moved) / (before.children.length + after.children.length);
}
