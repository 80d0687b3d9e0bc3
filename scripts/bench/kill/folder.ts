import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { writeInto } from "../../files.ts";

export type Files = Record<string, string>;

/** Gives a whole number below its argument. */
export type Random = (limit: number) => number;

export function readFolder(root: string): Files {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, "utf8")]));
}

/** Usually a few files change. Now and then so many do that they are stored as a pack. */
export function editFolder(root: string, random: Random): void {
  const write = (path: string): void => writeInto(root, path, `${random(2 ** 30)}\n`.repeat(1 + random(200)));
  const somePath = (): string => `d${random(3)}/e${random(2)}/f${random(4)}`;
  rmSync(join(root, somePath()), { force: true });
  for (let count = random(3); count >= 0; count--) write(somePath());
  if (random(3) === 0) rmSync(join(root, "many"), { recursive: true, force: true });
  if (random(100) === 0) for (let index = 0; index < 150; index++) write(`many/${index}`);
}
