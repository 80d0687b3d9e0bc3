import { posix } from "node:path";
import { bagOf, dice, overlap, union, type Weigh } from "./bag.ts";
import { type Entity, isOpen } from "./entity.ts";
import { isSame, partsOf } from "./tokens.ts";

/** How alike two symbols are in themselves. Each measure runs from 0 to 1. */
export interface Resemblance {
  sameName: number;
  /** The share of their names' parts that they have in common. */
  name: number;
  header: number;
  sameHeader: number;
  body: number;
  sameBody: number;
  /** How much of the smaller body is in the larger. */
  contained: number;
  /** How much of their likeness the first had with a sibling too, which makes it only a common pattern. */
  pattern: number;
  vocabulary: number;
  shape: number;
  prose: number;
  path: number;
  /** How much the bodies have to say. Many unrelated one-liners look alike. */
  substance: number;
  /** The same for the signatures. */
  headerSubstance: number;
  /** It is a constant, a key or the like, and no code. */
  value: number;
}

/** The weight of terms at which a body counts as half substantial. */
const HALF_SUBSTANCE = 6;

/**
 * `helpers` are new symbols that `after` uses. Code that went into them still counts as its own.
 * `usual` is the likeness of `before` to its siblings.
 */
export function resemblance(
  before: Entity,
  after: Entity,
  helpers: Entity[],
  usual: number,
  weigh: Weigh,
): Resemblance {
  const [old, now] = [before.profile, after.profile];
  const sameName = before.name === after.name || (before.isConstructor && after.isConstructor);
  const own = overlap(old.terms, now.terms, weigh);
  const inlined = (extra: Entity[]): number =>
    dice(overlap(old.terms, union([now.terms, ...extra.map(({ profile }) => profile.terms)]), weigh));
  const sameBody = isSame(old.body, now.body);
  const mayBeSplit = helpers.length > 0 && (sameName || before.file.path === after.file.path);
  const splits = mayBeSplit ? [...helpers.map((one) => [one]), helpers] : [];
  const body = Math.max(dice(own), ...splits.map(inlined));
  // All stubs look alike, and none looks like the code that fills it in.
  const size = old.isStub && (sameName || now.isStub) ? 0 : Math.max(own.first, own.second);
  const alike = (part: keyof typeof old.bags): number => dice(overlap(old.bags[part], now.bags[part]));
  return {
    sameName: Number(sameName),
    name: sameName ? 1 : alike("name"),
    header: isSame(old.header, now.header) ? 1 : alike("header"),
    sameHeader: Number(isSame(old.header, now.header)),
    body: sameBody ? 1 : body,
    sameBody: Number(sameBody || dice(own) > 0.999),
    contained: sameBody ? 1 : own.shared / (Math.min(own.first, own.second) + HALF_SUBSTANCE),
    pattern: usual && Math.min(1, usual / body),
    vocabulary: alike("vocabulary"),
    shape: alike("shape"),
    prose: alike("prose"),
    path: pathLikeness(before.file.path, after.file.path),
    substance: size / (size + HALF_SUBSTANCE),
    value: Number(before.role === "constant"),
    headerSubstance: old.header.length / (old.header.length + HALF_SUBSTANCE / 2),
  };
}

/** How far to look for siblings that were written from one pattern. */
const NEARBY = 6;

/** From 0 to 1: how much of its code a symbol shares with the most similar sibling that stayed. */
export function likenessToSiblings({ siblings, index, role, profile }: Entity, weigh: Weigh): number {
  const stayers = siblings
    .slice(Math.max(0, index - NEARBY), index + NEARBY + 1)
    .filter((sibling) => !isOpen(sibling) && sibling.role === role);
  return Math.max(0, ...stayers.map((stayer) => dice(overlap(profile.terms, stayer.profile.terms, weigh))));
}

/** From 0 to 1. The file's name counts as much as all its folders. */
export function pathLikeness(first: string, second: string): number {
  if (first === second) return 1;
  const alike = (split: (path: string) => string[]): number =>
    dice(overlap(bagOf(split(first)), bagOf(split(second))));
  const name = alike((path) => partsOf(posix.parse(path).name));
  return (name + alike((path) => posix.dirname(path).split("/"))) / 2;
}
