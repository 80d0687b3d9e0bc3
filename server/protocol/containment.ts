import { isAbsolute, relative, sep } from "node:path";

/** The way from `folder` down to `location`, joined by `/`: "" for the folder itself, undefined for what is outside. */
export function pathInside(folder: string, location: string): string | undefined {
  const way = relative(folder, location);
  const names = way.split(sep);
  // On Windows there is no relative way to another drive.
  return names[0] === ".." || isAbsolute(way) ? undefined : names.join("/");
}

/** Whether `location` is `folder` or lies under it. */
export function isWithin(folder: string, location: string): boolean {
  return pathInside(folder, location) !== undefined;
}
