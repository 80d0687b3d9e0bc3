import { basename } from "node:path";
import { Inspection, type Loss } from "../../store/inspection.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { unfinishedPurges } from "./erase.ts";
import { namedObjects } from "./named-objects.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Verified } from "../../protocol/operations/storage.ts";
import type { Context } from "../../workspace/context.ts";

export async function verify({ workspace, signal }: Context): Promise<Verified> {
  const found = await workspace.packer.withoutPacking(() => survey(workspace, signal));
  const faults = faultsOf(found);
  const notices = workspace.store.damage.filter((notice) => !faults.includes(notice));
  if (faults.length === 0) return { records: found.records, objects: found.inspection.count, notices };
  throw new Failure(
    "store_damaged",
    ["The store is damaged.", ...abridge([...faults, ...notices])].join("\n"),
    "The rest of history still works. Run `forkpoint repair` to mend what can be mended.",
  );
}

/** The state of the store as it is on the disk. Each fault is a sentence for people. */
export interface Survey {
  inspection: Inspection;
  records: number;
  logFaults: string[];
  /** Files that are damaged, whether or not what they held is lost. */
  fileFaults: string[];
  /** Objects that history needs and that have no good copy. */
  losses: (Loss & { fault: string })[];
  /** What a repair mends without needing any lost bytes. */
  upkeepFaults: string[];
}

/** Packing must not run meanwhile. */
export async function survey(workspace: Workspace, signal: AbortSignal): Promise<Survey> {
  const { records, damage } = workspace.store.log.read();
  // Listed first, so that a capture made during the inspection is not taken for unreachable.
  const named = await namedObjects(workspace);
  const inspection = await Inspection.of(workspace.objects, signal);

  const losses: Survey["losses"] = [];
  for (const { id, mode, owner } of named) {
    for (const loss of await inspection.newLosses(id, mode)) {
      const what = loss.path
        ? `${JSON.stringify(loss.path)} in ${owner}`
        : mode === "tree"
          ? `the top tree of ${owner}`
          : owner;
      losses.push({ ...loss, fault: `Missing or damaged: ${what} (object ${loss.id}).` });
    }
  }

  const lost = new Set(losses.map(({ id }) => id));
  const fileFaults = [
    ...inspection.damagedPacks.map((stem) => `The pack ${basename(stem)} is damaged.`),
    ...inspection.damagedLoose
      .filter((id) => !lost.has(id))
      .map((id) => `A copy of object ${id} is damaged.`),
  ];
  const upkeepFaults = (await unfinishedPurges(workspace)).map(
    ({ path }) => `The purge of ${path ? JSON.stringify(path) : "a text"} has not finished erasing.`,
  );
  // A loss breaks the chain too, and is the fault worth naming.
  if (lost.size === 0 && (inspection.chainIsBroken || !named.every(({ id }) => inspection.isReachable(id)))) {
    upkeepFaults.push("The ref that keeps objects from git's garbage collection is damaged.");
  }
  return { inspection, records: records.length, logFaults: damage, fileFaults, losses, upkeepFaults };
}

export function faultsOf({ logFaults, fileFaults, losses, upkeepFaults }: Survey): string[] {
  return [...logFaults, ...fileFaults, ...losses.map(({ fault }) => fault), ...upkeepFaults];
}

/** The first few, a line each. */
export function abridge(faults: string[]): string[] {
  const shown = 15;
  const rest = faults.length - shown;
  return rest > 1
    ? [...faults.slice(0, shown), `There are ${rest.toLocaleString("en")} more faults.`]
    : faults;
}
