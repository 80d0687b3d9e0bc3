import { posix } from "node:path";
import { bagOf, dice, overlap } from "./bag.ts";
import { partsOf } from "./tokens.ts";

/** From 0 to 1. The file's name counts as much as all its folders. */
export function pathLikeness(first: string, second: string): number {
  if (first === second) return 1;
  const alike = (split: (path: string) => string[]): number =>
    dice(overlap(bagOf(split(first)), bagOf(split(second))));
  const name = alike((path) => partsOf(posix.parse(path).name));
  return (name + alike((path) => posix.dirname(path).split("/"))) / 2;
}
