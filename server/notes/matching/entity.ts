import type { Language } from "../languages/language.ts";
import { type Definition, isCallable } from "../outline.ts";
import type { SourceFile } from "../sources.ts";
import { type Bag, bagOf, sequenceBag } from "./bag.ts";
import { partsOf, tokenize } from "./tokens.ts";

const profiles = new WeakMap<Definition, Profile>();

/** A symbol on one side of a comparison. */
export class Entity {
  readonly children: Entity[] = [];
  /** Its place among its siblings. */
  readonly index: number;
  /** What it is on the other side, once that is settled. */
  partner: Entity | undefined;
  #parameters: string[] | undefined;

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

  /** Its name as a token of the code that uses it: without the marks of `#send`, `$send` or `send!`. */
  get token(): string {
    return this.name.replace(/^[#$]+|[?!]$/g, "");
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

  /** The tokens of its header from the name on, which no annotation or modifier changes. */
  get parameters(): string[] {
    const { nameStart, bodyStart } = this.symbol;
    this.#parameters ??= tokenize(this.file.outline.text.slice(nameStart, bodyStart), this.language).code;
    return this.#parameters;
  }

  /** The same for what a caller would take for one symbol. */
  get signature(): string {
    return [this.address, ...this.parameters].join(" ");
  }

  get family(): string {
    return this.language.family;
  }

  get role(): "callable" | "constant" | "container" {
    if (isCallable(this.symbol)) return "callable";
    const { kind } = this.symbol;
    if (kind === "class" || kind === "type" || kind === "module") return "container";
    // A suite, a chapter and a table hold others of their kind.
    if (this.children.some(({ symbol }) => symbol.kind === kind)) return "container";
    return kind === "block" ? "callable" : "constant";
  }

  get isConstructor(): boolean {
    return isCallable(this.symbol) && this.symbol.container.split(".").at(-1) === this.name;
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

/** What a symbol is made of, whatever its layout. It is worked out only for symbols that are compared. */
export class Profile {
  /** The tokens before the body, without the symbol's own name, and those of the body. */
  readonly header: string[];
  readonly body: string[];
  readonly #prose: string[];
  /** Its name, if it calls itself. A getter may use that name for its field. */
  readonly #ownCall: string | undefined;
  #bags: Bags | undefined;
  #terms: Bag | undefined;
  #mentions: Set<string> | undefined;

  constructor(
    private readonly symbol: Definition,
    text: string,
    language: Language,
  ) {
    const header = tokenize(
      text.slice(symbol.start, symbol.bodyStart).replace(isCallable(symbol) ? "" : symbol.name, ""),
      language,
    );
    const bodyText = text.slice(symbol.bodyStart, symbol.end);
    const body = tokenize(bodyText, language);
    const above = tokenize(commentAbove(text, symbol.start), language);
    this.header = header.code.filter((token) => token !== symbol.name);
    this.body = body.code;
    this.#ownCall = bodyText.includes(`${symbol.name}(`) ? symbol.name : undefined;
    this.#prose = [...above.prose, ...header.prose, ...body.prose];
  }

  /** The body's terms. A recursive call reads the same after a rename. */
  get terms(): Bag {
    this.#terms ??= sequenceBag(this.body.map((token) => (token === this.#ownCall ? OWN_NAME : token)));
    return this.#terms;
  }

  get bags(): Bags {
    this.#bags ??= {
      name: bagOf(partsOf(this.symbol.name)),
      header: sequenceBag(this.header),
      vocabulary: bagOf([...new Set(this.body)].flatMap(partsOf)),
      shape: sequenceBag(shapeOf([...this.header, ...this.body])),
      prose: sequenceBag(this.#prose),
    };
    return this.#bags;
  }

  /** The body only holds the place of code that is not written yet. */
  get isStub(): boolean {
    return this.body.every((token) => PLACEHOLDER.test(token));
  }

  get mentions(): Set<string> {
    this.#mentions ??= new Set([...this.header, ...this.body]);
    return this.#mentions;
  }
}

interface Bags {
  name: Bag;
  header: Bag;
  /** The parts of the names in the body, which outlast a change of naming style. */
  vocabulary: Bag;
  /** The code with its names taken out, which outlasts renaming them all. */
  shape: Bag;
  prose: Bag;
}

const OWN_NAME = "\0";
const PLACEHOLDER =
  /^(pass|return|null|nil|none|undefined|false|0|throw|raise|new|panic|todo|!|not|yet|error|\w*(implemented|unsupported)\w*)$/i;
const MAX_COMMENT = 4000;

/** Each word stands as the distance back to its last use, and each run of three such marks is one token. */
function shapeOf(tokens: string[]): string[] {
  const lastUse = new Map<string, number>();
  const marks = tokens.map((token, at) => {
    if (!/\w/.test(token)) return token;
    const distance = at - (lastUse.get(token) ?? at);
    lastUse.set(token, at);
    return distance > 20 ? "0" : String(distance);
  });
  return marks.slice(2).map((mark, at) => `${marks[at]} ${marks[at + 1]} ${mark}`);
}

function commentAbove(text: string, start: number): string {
  const lines = text.slice(Math.max(0, start - MAX_COMMENT), start).split("\n");
  const last = lines.slice(0, -1).findLastIndex((line) => !/^\s*(\/\/|\/?\*|#)/.test(line));
  return lines.slice(last + 1, -1).join("\n");
}
