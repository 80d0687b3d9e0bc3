import type { Pace } from "../base/pace.ts";
import { Failure } from "../protocol/errors.ts";
import { limitExceeded } from "../protocol/limits.ts";
import type { SkipReason } from "../protocol/snapshot.ts";
import type { EntryKind } from "./git-refusals.ts";
import { IgnoreScope, RULE_SOURCES } from "./ignore-scope.ts";
import { FolderNode, type Inventory } from "./inventory.ts";
import { kindOf, listFolder } from "./listing.ts";
import { childPath, locate, splitPath } from "./paths.ts";
import type { Policy } from "./policy.ts";
import { sameStamp, statsOf } from "./read-file.ts";
import type { Watcher } from "./watcher.ts";

interface WalkParts {
  root: string;
  maxFiles: number;
  inventory: Inventory;
  policy: Policy;
  watcher: Watcher;
  pace: Pace;
}

export interface FileInFolder {
  folder: FolderNode;
  name: string;
}

/** Brings an inventory's folders and skips up to date, and finds the files to look at. It reads none of them. */
export class Walk {
  readonly files: FileInFolder[] = [];
  readonly #entered = new Set<FolderNode>();

  constructor(private readonly parts: WalkParts) {}

  /** Looks at all that is in the folder, however deep. */
  async enter(folder: FolderNode): Promise<void> {
    this.parts.watcher.watch(folder.path);
    folder.scope = undefined;
    await this.#visit(folder, new Set());
  }

  /** Looks at these paths, and at what has appeared beside them or gone. */
  async follow(paths: Iterable<string>): Promise<void> {
    const namesByFolder = new Map<string, Set<string>>();
    for (const path of paths) {
      const { folder, name } = splitPath(path);
      namesByFolder.set(folder, (namesByFolder.get(folder) ?? new Set<string>()).add(name));
    }
    // Outer folders come first, since they decide whether the inner ones count.
    for (const [path, names] of [...namesByFolder].sort(([one], [other]) => one.length - other.length)) {
      const folder = this.parts.inventory.folders.get(path);
      if (!folder || this.#entered.has(folder)) continue;
      if (!(await this.#revisit(folder, names))) await this.#visit(folder, names);
    }
  }

  /** Looks at known entries of a folder that has gained and lost none. False if it has to be listed. */
  async #revisit(folder: FolderNode, names: ReadonlySet<string>): Promise<boolean> {
    const { root, pace } = this.parts;
    const { scope, stamp } = folder;
    const isPlain = (name: string): boolean =>
      folder.entries.has(name) && name !== "HEAD" && !RULE_SOURCES.includes(name);
    const stats = [...names].every(isPlain) && statsOf(locate(root, folder.path));
    if (!scope || !stamp || !stats || !sameStamp(stamp, stats)) return false;
    const found = Array.from(
      names,
      (name) => [name, statsOf(locate(root, childPath(folder.path, name)))] as const,
    );
    if (found.some(([, entry]) => !entry)) return false;
    for (const [name, entry] of found) {
      await pace();
      if (entry) await this.#place(folder, scope, name, kindOf(entry));
    }
    return true;
  }

  async #visit(folder: FolderNode, touched: ReadonlySet<string>): Promise<void> {
    const { root, inventory, pace } = this.parts;
    this.#entered.add(folder);
    const listing = listFolder(root, folder.path);
    if (typeof listing === "string") {
      if (folder === inventory.root) throw rootFailure(root, listing);
      inventory.setUnlisted(folder, listing);
      return;
    }
    const { mode, kinds, stamp } = listing;
    inventory.setListed(folder, mode, stamp);
    for (const name of folder.entries.keys()) {
      if (kinds.has(name)) continue;
      inventory.remove(folder, name);
      folder.matched.delete(name);
    }
    const earlier = folder.scope;
    const scope = await this.#scopeOf(folder, kinds);
    for (const [name, kind] of kinds) {
      if (scope === earlier && !touched.has(name) && folder.entries.has(name)) continue;
      await pace();
      await this.#place(folder, scope, name, kind);
    }
  }

  async #scopeOf(folder: FolderNode, kinds: ReadonlyMap<string, EntryKind>): Promise<IgnoreScope> {
    const { inventory, policy } = this.parts;
    if (kinds.has(".git")) inventory.repositories.add(folder);
    else if (folder.parent) inventory.repositories.delete(folder);
    const own = await policy.rulesOf(folder.path, kinds);
    if (!folder.scope?.adopt(own)) folder.scope = new IgnoreScope(folder.path, own, folder.enclosure);
    return folder.scope;
  }

  async #place(folder: FolderNode, scope: IgnoreScope, name: string, kind: EntryKind): Promise<void> {
    const { inventory, policy, maxFiles } = this.parts;
    const { reason, matched, partial } = await policy.judge(scope, folder.path, name, kind);
    if (matched) folder.matched.add(name);
    else folder.matched.delete(name);
    if (reason) {
      inventory.setSkipped(folder, name, reason);
    } else if (kind === "folder") {
      const inner = inventory.ensureFolder(folder, name);
      inner.enclosure = { scope, ignored: partial ?? false };
      await this.enter(inner);
    } else {
      // A folder that was here goes at once, so that nothing is looked for inside it.
      if (folder.entries.get(name) instanceof FolderNode) inventory.remove(folder, name);
      this.files.push({ folder, name });
      if (this.files.length > maxFiles) throw tooManyFiles(maxFiles);
    }
  }
}

/** Given to `follow`, this has the folder listed again, but not all that is inside it. */
export function listingOf({ path }: FolderNode): string {
  return `${path}/`;
}

export function tooManyFiles(limit: number): Failure {
  return limitExceeded(
    "The number of files to capture",
    limit,
    "Open a smaller folder, or name the generated folders in .forkpointignore.",
  );
}

function rootFailure(root: string, reason: SkipReason): Failure {
  if (reason === "repository") {
    const hint = "Open the folder that holds its working files.";
    return new Failure(
      "invalid_argument",
      `${root} is a git directory, which Forkpoint never touches.`,
      hint,
    );
  }
  if (reason === "vanished") {
    return new Failure(
      "not_found",
      `The folder ${root} is gone.`,
      "If it was moved, open it at its new place.",
    );
  }
  return new Failure(
    "io_failed",
    `The folder ${root} cannot be read.`,
    "Check its permissions, then try again.",
  );
}
