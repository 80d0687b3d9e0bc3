import { diffArrays } from "diff";
import { sharedEnds } from "./shared-ends.ts";

export interface Sides<Side> {
  base: Side;
  ours: Side;
  theirs: Side;
}

export type SideLabels = Omit<Sides<string>, "base">;

/** Past this many changed lines the search is slow, and all between the first and last change counts as one. */
const MAX_EDIT_LENGTH = 5000;

/** Lines `start` to `end` of the base become `lines`. */
interface Hunk {
  side: "ours" | "theirs";
  start: number;
  end: number;
  lines: string[];
}

/** Merges text line by line, whatever its encoding and line endings. As in git, changes that touch conflict. */
export function mergeLines(sides: Sides<Buffer>, labels: SideLabels): { bytes: Buffer; clean: boolean } {
  const base = linesOf(sides.base);
  const hunks = (["ours", "theirs"] as const)
    .flatMap((side) => hunksOf(base, linesOf(sides[side]), side))
    .sort((a, b) => a.start - b.start);
  const newline = base[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : text + newline);
  let merged = "";
  let clean = true;
  let done = 0;
  for (const { start, end, members } of touching(hunks)) {
    const versionOf = (side: Hunk["side"]): string =>
      applied(
        base,
        start,
        end,
        members.filter((hunk) => hunk.side === side),
      );
    const [ours, theirs] = [versionOf("ours"), versionOf("theirs")];
    merged += base.slice(done, start).join("");
    done = end;
    if (ours === theirs || members.every(({ side }) => side === "ours")) merged += ours;
    else if (members.every(({ side }) => side === "theirs")) merged += theirs;
    else {
      const marker = (text: string): string => Buffer.from(text).toString("latin1") + newline;
      merged += marker(`<<<<<<< ${labels.ours}`) + ended(ours) + marker("=======");
      merged += ended(theirs) + marker(`>>>>>>> ${labels.theirs}`);
      clean = false;
    }
  }
  return { bytes: Buffer.from(merged + base.slice(done).join(""), "latin1"), clean };
}

/** Latin-1 maps each byte to one character and back. */
function linesOf(bytes: Buffer): string[] {
  return bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function hunksOf(base: string[], changed: string[], side: Hunk["side"]): Hunk[] {
  const parts = diffArrays(base, changed, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ side, ...spanOfChanges(base, changed) }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const start = at;
    if (!added) at += value.length;
    if (added || removed) hunks.push({ side, start, end: at, lines: added ? value : [] });
  }
  return hunks;
}

function spanOfChanges(base: string[], changed: string[]): Omit<Hunk, "side"> {
  const { head, tail } = sharedEnds(base, changed);
  return { start: head, end: base.length - tail, lines: changed.slice(head, changed.length - tail) };
}

function touching(hunks: Hunk[]): { start: number; end: number; members: Hunk[] }[] {
  const groups: ReturnType<typeof touching> = [];
  for (const hunk of hunks) {
    const last = groups.at(-1);
    if (last && hunk.start <= last.end) {
      last.end = Math.max(last.end, hunk.end);
      last.members.push(hunk);
    } else {
      groups.push({ start: hunk.start, end: hunk.end, members: [hunk] });
    }
  }
  return groups;
}

function applied(base: string[], start: number, end: number, hunks: Hunk[]): string {
  let text = "";
  let done = start;
  for (const hunk of hunks) {
    text += base.slice(done, hunk.start).join("") + hunk.lines.join("");
    done = hunk.end;
  }
  return text + base.slice(done, end).join("");
}
