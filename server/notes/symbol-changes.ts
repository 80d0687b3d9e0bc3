import type { SymbolChange } from "../protocol/notes.ts";
import { mayBeSource } from "./languages/index.ts";
import type { Entity } from "./matching/entity.ts";
import { matchSymbols } from "./matching/match.ts";
import { infoOf } from "./outline.ts";
import { placeIn, spotOf } from "./place.ts";
import { type Change, type Sources, versionsOf } from "./sources.ts";

/** Moves are seen among this many files at a time. */
const BATCH = 100;
const MAX_FILES = 1000;

/** The symbols that a change added, modified, renamed, moved or deleted, in its first thousand source files. */
export async function symbolChanges(sources: Sources, changes: Change[]): Promise<SymbolChange[]> {
  const files = changes.filter(({ path }) => mayBeSource(path)).slice(0, MAX_FILES);
  const found: SymbolChange[][] = [];
  for (let start = 0; start < files.length; start += BATCH) {
    const batch = files.slice(start, start + BATCH);
    const { fates, added } = await matchSymbols(
      await sources.parseAll(versionsOf(batch, "before")),
      await sources.parseAll(versionsOf(batch, "after")),
    );
    found.push(added.filter(isOutermost).map((entity) => entry("added", entity)));
    found.push(fates.flatMap(({ before, after }) => changeOf(before, after) ?? []));
  }
  return found
    .flat()
    .sort((a, b) => (a.path === b.path ? a.symbol.line - b.symbol.line : a.path < b.path ? -1 : 1));
}

function changeOf(before: Entity, after: Entity | undefined): SymbolChange | undefined {
  if (!after) return isOutermost(before) ? entry("deleted", before) : undefined;
  const from = spotOf(placeIn(before.file, before.symbol));
  if (before.name !== after.name) return { ...entry("renamed", after), from };
  const wentWithParent = before.parent !== undefined && before.parent.partner === after.parent;
  if (before.address !== after.address && !wentWithParent) return { ...entry("moved", after), from };
  return ownText(before) === ownText(after) ? undefined : entry("modified", after);
}

/** The members of an added or deleted class go without saying. */
function isOutermost({ parent }: Entity): boolean {
  return parent === undefined || parent.partner !== undefined;
}

/** A class is not modified just because a method is. */
function ownText({ symbol, children, file }: Entity): string {
  const edges = [
    symbol.start,
    ...children.flatMap((child) => [child.symbol.start, child.symbol.end]),
    symbol.end,
  ];
  const gaps = edges.flatMap((edge, at) =>
    at % 2 === 0 ? [file.outline.text.slice(edge, edges[at + 1])] : [],
  );
  return gaps.join("").replace(/\s+/g, "");
}

function entry(status: SymbolChange["status"], { file, symbol }: Entity): SymbolChange {
  return { status, path: file.path, symbol: infoOf(symbol) };
}
