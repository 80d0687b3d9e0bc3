/** An inventory as it was at one moment, in flat tables: quick to check against the disk, to save and to load. */
import { createHash } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import type { Pace } from "../base/pace.ts";
import type { ObjectId, SkipReason } from "../protocol/snapshot.ts";
import type { ObjectStore } from "../store/objects.ts";
import { IgnoreScope, RULE_SOURCES } from "./ignore-scope.ts";
import { FolderNode, type Inventory, markStale } from "./inventory.ts";
import { childPath, splitPath } from "./paths.ts";
import type { Policy } from "./policy.ts";
import type { Stamp } from "./read-file.ts";
import { packStamp, STAMP_LENGTH, stateOf, unpackStamp } from "./read-file.ts";
import { listingOf } from "./walk.ts";

export interface Baseline {
  /** The settings that it was made under. */
  settings: string;
  /** Each folder is followed by its files. */
  paths: string[];
  /** For each path, its packed stamp. One that cannot be trusted matches nothing. */
  stamps: Float64Array;
  /** For each path, the 40 digits of its blob's or its tree's id. */
  ids: string;
  folders: FolderFacts[];
  unwatchable: string[];
}

interface FolderFacts {
  path: string;
  files: number;
  skipped?: [name: string, reason: SkipReason][];
  matched?: string[];
  /** Why it was not listed. */
  unlisted?: SkipReason;
  isIgnored?: true;
  /** The entries that rules come from, and the fingerprint of those rules. */
  rules?: { names: string[]; fingerprint: string };
}

const ID_DIGITS = 40;
const NO_TREE = "0".repeat(ID_DIGITS);
const FORMAT = 1;

/** The inventory's trees must be stored. */
export async function makeBaseline(inventory: Inventory, settings: string, pace: Pace): Promise<Baseline> {
  const [paths, ids, folders]: [string[], string[], FolderFacts[]] = [[], [], []];
  const stamps = new Float64Array((inventory.folders.size + inventory.fileCount) * STAMP_LENGTH);
  const add = (path: string, id: string, stamp: Stamp): void => {
    packStamp(stamp, stamps, paths.length);
    paths.push(path);
    ids.push(id);
  };
  // A folder is in this map before those inside it.
  for (const folder of inventory.folders.values()) {
    await pace();
    const { path, mode, scope, matched } = folder;
    add(
      path,
      folder.tree ?? NO_TREE,
      folder.stamp ?? { mode, size: 0, mtimeMs: 0, ctimeMs: Number.NaN, ino: 0 },
    );
    const facts: FolderFacts = { path, files: 0 };
    for (const [name, entry] of folder.entries) {
      if (typeof entry === "string") (facts.skipped ??= []).push([name, entry]);
      else if (!(entry instanceof FolderNode)) {
        add(childPath(path, name), entry.id, entry.racy ? { ...entry, ctimeMs: Number.NaN } : entry);
        facts.files++;
      }
    }
    const names = RULE_SOURCES.filter((name) => folder.entries.has(name));
    if (scope && (names.length > 0 || path === "")) facts.rules = { names, fingerprint: scope.fingerprint() };
    if (!scope) facts.unlisted = inventory.skipAt(path);
    if (matched.size > 0) facts.matched = [...matched];
    if (folder.enclosure?.ignored) facts.isIgnored = true;
    folders.push(facts);
  }
  return { settings, paths, stamps, ids: ids.join(""), folders, unwatchable: [...inventory.unwatchable] };
}

/**
 * Fills an empty inventory. Returns the paths that have to be looked at again whatever their stamps say: what was
 * left out, what rules that have changed apply to, and what the store has lost.
 */
export async function restoreInventory(
  inventory: Inventory,
  { paths, stamps, ids, folders, unwatchable }: Baseline,
  { policy, objects, pace }: { policy: Policy; objects: ObjectStore; pace: Pace },
): Promise<string[]> {
  const doubtful: string[] = [];
  const idAt = (row: number): ObjectId => ids.slice(row * ID_DIGITS, (row + 1) * ID_DIGITS);
  const trees = new Map<FolderNode, ObjectId>();
  const incomplete = new Set<FolderNode>();
  const outOfRule: FolderNode[] = [];
  let row = 0;
  for (const { path, files, skipped = [], matched = [], unlisted, isIgnored = false, rules } of folders) {
    await pace();
    const { folder: above, name } = splitPath(path);
    const parent = path === "" ? undefined : inventory.folders.get(above);
    const folder = parent ? inventory.ensureFolder(parent, name) : inventory.root;
    const stamp = unpackStamp(stamps, row);
    folder.enclosure = parent?.scope && { scope: parent.scope, ignored: isIgnored };
    inventory.setListed(folder, stamp.mode, Number.isNaN(stamp.ctimeMs) ? undefined : stamp);
    trees.set(folder, idAt(row++));
    for (const end = row + files; row < end; row++) {
      const [file = "", id, each] = [paths[row], idAt(row), unpackStamp(stamps, row)];
      if (objects.has(id))
        inventory.setFile(
          folder,
          file.slice(path === "" ? 0 : path.length + 1),
          stateOf(id, each, Number.isNaN(each.ctimeMs)),
        );
      else incomplete.add(folder);
    }
    for (const [entry, reason] of skipped) inventory.setSkipped(folder, entry, reason);
    for (const entry of matched) folder.matched.add(entry);
    for (const entry of [...skipped.map(([each]) => each), ...matched]) doubtful.push(childPath(path, entry));
    if (unlisted) inventory.setUnlisted(folder, unlisted);
    else {
      const kinds = new Map(rules?.names.map((each) => [each, "file" as const]));
      if (kinds.has(".git")) inventory.repositories.add(folder);
      folder.scope = new IgnoreScope(path, await policy.rulesOf(path, kinds), folder.enclosure);
      if (rules && rules.fingerprint !== folder.scope.fingerprint()) outOfRule.push(folder);
    }
  }
  for (const [folder, id] of trees) inventory.setTree(folder, id === NO_TREE ? null : id);
  for (const [folder, id] of trees)
    if (incomplete.has(folder) || (id !== NO_TREE && !objects.has(id))) markStale(folder);
  for (const folder of outOfRule) folder.scope = undefined;
  for (const path of unwatchable) inventory.unwatchable.add(path);
  inventory.changed.clear();
  return [...doubtful, ...[...incomplete, ...outOfRule].map(listingOf)];
}

export function encodeBaseline({ paths, ...rest }: Baseline): Buffer {
  const bytes = serialize({ ...rest, paths: paths.join("\0"), format: FORMAT });
  return Buffer.concat([bytes, checksumOf(bytes)]);
}

/** Undefined if it is damaged, or was written by another version. */
export function decodeBaseline(file: Buffer): Baseline | undefined {
  const bytes = file.subarray(0, -ID_DIGITS / 2);
  if (!checksumOf(bytes).equals(file.subarray(bytes.length))) return undefined;
  const { format, paths, ...rest } = deserialize(bytes) as Omit<Baseline, "paths"> & {
    format: number;
    paths: string;
  };
  return format === FORMAT ? { ...rest, paths: paths.split("\0") } : undefined;
}

function checksumOf(bytes: Buffer): Buffer {
  return createHash("sha1").update(bytes).digest();
}
