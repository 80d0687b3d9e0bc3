import type { SkippedPath } from "../../server/protocol/snapshot.ts";
import type { Folder } from "../folders/folder.ts";

const toldIn = new WeakMap<Folder, Set<string>>();

/** The left-out paths that deserve a warning. A protected one stays so for good, and is named once in a window. */
export function worthTelling(folder: Folder, paths: SkippedPath[]): SkippedPath[] {
  const told = toldIn.get(folder) ?? new Set();
  toldIn.set(folder, told);
  const news = paths.filter(({ path, reason }) => reason !== "protected" || !told.has(path));
  for (const { path, reason } of news) if (reason === "protected") told.add(path);
  return news;
}
