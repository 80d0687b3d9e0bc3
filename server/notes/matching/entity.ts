import { pace } from "../../base/pace.ts";
import { groupBy } from "../groups.ts";
import { familyOf } from "../languages/index.ts";
import type { Language } from "../languages/language.ts";
import { type Definition, isCallable } from "../outline.ts";
import type { SourceFile } from "../sources.ts";
import { dice, overlap } from "./bag.ts";
import { Profile } from "./profile.ts";
import { isSame } from "./tokens.ts";

const profiles = new WeakMap<Definition, Profile>();

/** A symbol on one side of a comparison. */
export class Entity {
  readonly children: Entity[] = [];
  /** Its place among its siblings. */
  readonly index: number;
  /** What it is on the other side, once that is settled. */
  partner: Entity | undefined;

  constructor(
    readonly symbol: Definition,
    readonly file: SourceFile,
    private readonly language: Language,
    readonly parent: Entity | undefined,
    readonly siblings: Entity[],
  ) {
    this.index = siblings.push(this) - 1;
  }

  get name(): string {
    return this.symbol.name;
  }

  get text(): string {
    return this.file.outline.text.slice(this.symbol.start, this.symbol.end);
  }

  get profile(): Profile {
    const profile =
      profiles.get(this.symbol) ?? new Profile(this.symbol, this.file.outline.text, this.language);
    profiles.set(this.symbol, profile);
    return profile;
  }

  /** The same for two symbols with the same name in the same place, such as overloads. */
  get address(): string {
    return `${this.file.path}\0${this.symbol.container}\0${this.name}`;
  }

  get family(): string {
    return familyOf(this.language);
  }

  get role(): "callable" | "constant" | "container" {
    if (isCallable(this.symbol)) return "callable";
    return this.symbol.kind === "constant" ? "constant" : "container";
  }

  get isConstructor(): boolean {
    return this.role === "callable" && this.symbol.container.split(".").at(-1) === this.name;
  }

  encloses(other: Entity): boolean {
    return other.parent !== undefined && (other.parent === this || this.encloses(other.parent));
  }
}

export function entitiesOf(file: SourceFile): Entity[] {
  const { language, symbols } = file.outline;
  if (!language) return [];
  const topLevel: Entity[] = [];
  const entities = new Map<Definition | undefined, Entity>();
  for (const symbol of symbols) {
    const parent = entities.get(symbol.parent);
    entities.set(symbol, new Entity(symbol, file, language, parent, parent?.children ?? topLevel));
  }
  return [...entities.values()];
}

/** Not matched yet. */
export function isOpen(entity: Entity): boolean {
  return entity.partner === undefined;
}

export function join(before: Entity, after: Entity): void {
  before.partner = after;
  after.partner = before;
}

/** Most symbols stay where they are and change little. These passes match them without weighing any rival. */

const MUCH_THE_SAME = 0.8;

export function matchUntouched(olds: Entity[], news: Entity[]): void {
  const byAddress = groupBy(news, ({ address }) => address);
  for (const old of olds) {
    const { text } = old;
    const namesakes = byAddress.get(old.address) ?? [];
    const index = namesakes.findIndex((now) => now.text === text);
    for (const same of index < 0 ? [] : namesakes.splice(index, 1)) join(old, same);
  }
}

/** Matches a symbol that is alone at its address and much the same, unless a new one may hold its code. */
export async function matchLightlyEdited(departures: Entity[], arrivals: Entity[]): Promise<void> {
  const [olds, news] = [
    groupBy(departures, ({ address }) => address),
    groupBy(arrivals, ({ address }) => address),
  ];
  const newNames = new Set(arrivals.filter(({ address }) => !olds.has(address)).map(({ name }) => name));
  const bodies = new Set<string>();
  for (const now of arrivals) {
    await pace();
    if (now.role !== "container") bodies.add(now.profile.body.join(" "));
  }
  for (const [address, [old, ...overloads]] of olds) {
    await pace();
    const [now, ...others] = news.get(address) ?? [];
    if (!old || !now || overloads.length + others.length > 0) continue;
    if (isLightlyEdited(old, now, bodies, newNames)) join(old, now);
  }
}

export function isOnlyReformatted({ profile, partner }: Entity): boolean {
  return (
    partner !== undefined &&
    isSame(profile.header, partner.profile.header) &&
    isSame(profile.body, partner.profile.body)
  );
}

function isLightlyEdited(old: Entity, now: Entity, bodies: Set<string>, newNames: Set<string>): boolean {
  if (old.role === "container" && keptMostMembers(old, now)) return true;
  const body = old.profile.body.join(" ");
  if (body === now.profile.body.join(" ")) return true;
  const mayLiveElsewhere = bodies.has(body) || now.profile.body.some((token) => newNames.has(token));
  return !mayLiveElsewhere && dice(overlap(old.profile.terms, now.profile.terms)) >= MUCH_THE_SAME;
}

function keptMostMembers(old: Entity, now: Entity): boolean {
  const kept = old.children.filter((member) => !isOpen(member)).length;
  return kept > 0 && kept >= MUCH_THE_SAME * Math.max(old.children.length, now.children.length);
}
