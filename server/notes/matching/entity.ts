import { familyOf } from "../languages/index.ts";
import type { Language } from "../languages/language.ts";
import { type Definition, isCallable } from "../outline.ts";
import type { SourceFile } from "../sources.ts";
import { Profile } from "./profile.ts";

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
