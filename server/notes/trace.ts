import { posix } from "node:path";
import { pace } from "../base/pace.ts";
import type { CodeChange } from "../protocol/notes.ts";
import type { CaptureRecord } from "../protocol/records.ts";
import { type Anchor, attachedAt } from "./anchor.ts";
import { type Place, textOf } from "./place.ts";
import { reanchor } from "./reanchor.ts";
import { addsOrDeletes, type Change, type Sources } from "./sources.ts";
import { type Lineage, LOOK_BACK } from "./step.ts";

/** What one capture did to a symbol or a file. */
export interface TracedChange {
  capture: CaptureRecord;
  change: CodeChange["change"];
  before?: Place;
  after?: Place;
}

/** Where the subject is in one capture, and the way there. */
interface Sighting {
  capture: CaptureRecord;
  anchor: Anchor;
  previous?: Sighting;
  /** For how many captures it has been missing. */
  missed: number;
}

const MAX_WHOLE_FILES = 1000;

/** Follows a place up to where it began, and from there down every thread. Oldest first. */
export async function trace(
  sources: Sources,
  lineage: Lineage,
  start: { capture: CaptureRecord; place: Place },
  captures: readonly CaptureRecord[],
): Promise<TracedChange[]> {
  const sightings = new Map<CaptureRecord | undefined, Sighting>();
  let at: Sighting | undefined = { capture: start.capture, anchor: attachedAt(start.place, ""), missed: 0 };
  while (at) {
    sightings.set(at.capture, at);
    const parent = lineage.parentOf(at.capture);
    at = parent && (await advance(sources, lineage, at, parent));
  }

  const changes: TracedChange[] = [];
  for (const capture of captures) {
    const from = sightings.get(lineage.parentOf(capture));
    const to = sightings.get(capture) ?? (from && (await advance(sources, lineage, from, capture)));
    if (to) sightings.set(capture, to);
    const [before, after] = [from, to].map((seen) => (seen?.anchor.lost ? undefined : seen?.anchor.place));
    const change = await changeBetween(sources, before, after);
    if (change) changes.push({ capture, change, before, after });
  }
  return changes;
}

/** Undefined once the subject has been missing for too long to expect it back. */
async function advance(
  sources: Sources,
  lineage: Lineage,
  from: Sighting,
  capture: CaptureRecord,
): Promise<Sighting | undefined> {
  await pace();
  if (from.missed > LOOK_BACK) return undefined;
  let { anchor } = from;
  if (anchor.lost || lineage.blobAt(capture.tree, anchor.place.path) !== anchor.place.blob) {
    const whole = lineage.step(from.capture.tree, capture.tree);
    const step = {
      ...whole,
      changesSince: async (tree: string) => withinReach(await whole.changesSince(tree), anchor.place),
      earlier: () => earliest(from).capture.tree,
    };
    anchor = (await reanchor(sources, step, [anchor])).get(anchor) ?? anchor;
  }
  return { capture, anchor, previous: from, missed: anchor.lost ? from.missed + 1 : 0 };
}

/** Where a whole directory of dependencies comes or goes, reading it all for each lookup would take many seconds. */
function withinReach(changes: Change[], { path, blob }: Place): Change[] {
  if (changes.filter(addsOrDeletes).length <= MAX_WHOLE_FILES) return changes;
  const { dir, base } = posix.parse(path);
  return changes.filter(
    (change) =>
      !addsOrDeletes(change) ||
      change.after === blob ||
      posix.dirname(change.path) === (dir || ".") ||
      posix.basename(change.path) === base,
  );
}

function earliest(sighting: Sighting): Sighting {
  let at = sighting;
  for (let steps = 0; steps < LOOK_BACK; steps++) at = at.previous ?? at;
  return at;
}

async function changeBetween(
  sources: Sources,
  before: Place | undefined,
  after: Place | undefined,
): Promise<TracedChange["change"] | undefined> {
  if (before === after) return undefined;
  if (!before || !after) return before ? "removed" : "added";
  if (before.symbol?.name !== after.symbol?.name) return "renamed";
  if (before.path !== after.path || before.symbol?.container !== after.symbol?.container) return "moved";
  if (before.blob === after.blob) return undefined;
  const isSame = before.symbol && (await textOf(sources, before)) === (await textOf(sources, after));
  return isSame ? undefined : "edited";
}
