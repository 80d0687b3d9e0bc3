import { createHash } from "node:crypto";
import {
  foldCase,
  type IgnoreLayer,
  isIgnored,
  type LetterCase,
  parseIgnoreFile,
} from "../base/gitignore.ts";
import { decodeText, roundTrips } from "../base/text.ts";
import { encodePath } from "../protocol/path-bytes.ts";
import { childPath, foldersHolding, splitPath } from "./paths.ts";

/** What git adds to a directory's own `.gitignore` and `.forkpointignore` files. */
export interface IgnoreSource {
  /**
   * The rules of the repository that governs `folder`: "" for the directory itself, or the path of a folder
   * in it that holds a `.git`. Undefined where there is none. Every snapshot asks again, so the answer has
   * to be cheap, and the same object for as long as nothing in it has changed.
   */
  rulesFor(folder: string): Promise<RepositoryRules | undefined>;
}

export interface RepositoryRules {
  /**
   * Weakest first: the global excludes file, `info/exclude`, then each `.gitignore` above the folder from
   * the top down. The same array for as long as none of them has changed.
   */
  excludes: readonly ExcludeFile[];
  /** Git's `core.ignoreCase`. */
  ignoreCase: boolean;
  /** The paths in git's index, relative to the folder, in any order. Asked only when something is ignored. */
  tracked(): Promise<readonly string[]>;
}

export interface ExcludeFile {
  bytes: Uint8Array;
  /** The way from where its patterns apply down to the folder: "" or such as `packages/app/`. */
  prefix: string;
}

/** The entries of a folder that its rules come from. */
export const RULE_SOURCES = [".gitignore", ".forkpointignore", ".git"];

/** What one folder adds to the rules of the folders above it. */
export interface OwnRules {
  gitignore: Buffer | undefined;
  forkpointignore: Buffer | undefined;
  repository: RepositoryRules | undefined;
}

/** `git` still gives way to a path that is tracked; `forkpoint` does not. */
type IgnoredBy = "git" | "forkpoint";

/** The ignore rules in force inside one folder. */
export class IgnoreScope {
  readonly #letterCase: LetterCase;
  /** Both strongest first. */
  readonly #gitLayers: IgnoreLayer[];
  readonly #forkpointLayers: IgnoreLayer[];
  /** Git ignores the folder itself, and it was entered only for its tracked paths. */
  readonly #insideIgnored: boolean;
  readonly #parent: IgnoreScope | undefined;

  constructor(
    private readonly path: string,
    private own: OwnRules,
    outer?: Enclosure,
  ) {
    const { repository } = own;
    const parent = outer?.scope;
    this.#parent = parent;
    this.#letterCase = repository ? letterCaseOf(repository) : parent ? parent.#letterCase : "sensitive";
    this.#insideIgnored = outer?.ignored ?? false;
    const name = this.#comparable(splitPath(path).name);
    const inherited = (layers: IgnoreLayer[] = []): IgnoreLayer[] =>
      layers.map(({ patterns, above }) => ({ patterns, above: [...above, name] }));
    this.#gitLayers = [
      ...this.#layerOf(own.gitignore),
      ...(repository?.excludes.flatMap(({ bytes, prefix }) => this.#layerOf(bytes, prefix)).reverse() ?? []),
      ...inherited(parent && parent.#gitLayers),
    ];
    this.#forkpointLayers = [
      ...this.#layerOf(own.forkpointignore && asGitWouldRead(own.forkpointignore)),
      ...inherited(parent && parent.#forkpointLayers),
    ];
  }

  get repository(): RepositoryRules | undefined {
    return this.own.repository;
  }

  /** Equal for equal patterns of the folder's own. */
  fingerprint(): string {
    const { gitignore, forkpointignore, repository } = this.own;
    const excludes = repository?.excludes.flatMap(({ prefix, bytes }) => [prefix, bytes]) ?? [];
    const hash = createHash("sha1").update(this.#letterCase);
    for (const part of [gitignore ?? "", forkpointignore ?? "", ...excludes])
      hash.update(`${part.length}\0`).update(part);
    return hash.digest("hex");
  }

  ignoredBy(name: string, kind: "folder" | "file"): IgnoredBy | undefined {
    const subject = this.#comparable(name);
    if (isIgnored(this.#forkpointLayers, subject, kind)) return "forkpoint";
    return this.#insideIgnored || isIgnored(this.#gitLayers, subject, kind) ? "git" : undefined;
  }

  /** How the nearest repository that knows `name` tracks it. */
  tracking(name: string): Promise<Tracking | undefined> {
    return this.#trackingOf(childPath(this.path, name));
  }

  /** Takes rules that have the same patterns, where only the tracked paths can differ, and refuses others. */
  adopt(own: OwnRules): boolean {
    const same =
      sameBytes(own.gitignore, this.own.gitignore) &&
      sameBytes(own.forkpointignore, this.own.forkpointignore) &&
      own.repository?.excludes === this.repository?.excludes &&
      own.repository?.ignoreCase === this.repository?.ignoreCase;
    if (same) this.own = own;
    return same;
  }

  async #trackingOf(path: string): Promise<Tracking | undefined> {
    const tracked = this.repository && (await trackedPathsOf(this.repository));
    const inner = this.path === "" ? path : path.slice(this.path.length + 1);
    return tracked?.trackingOf(inner) ?? (this.#parent && this.#parent.#trackingOf(path));
  }

  #layerOf(bytes: Uint8Array | undefined, prefix = ""): IgnoreLayer[] {
    if (!bytes) return [];
    const above = this.#comparable(prefix).split("/").slice(0, -1);
    return [{ patterns: parseIgnoreFile(bytes, this.#letterCase), above }];
  }

  #comparable(name: string): string {
    const bytes = /^[ -~]*$/.test(name) ? name : encodePath(name).toString("latin1");
    return this.#letterCase === "insensitive" ? foldCase(bytes) : bytes;
  }
}

/** How a folder stands in the folder above it. */
export interface Enclosure {
  scope: IgnoreScope;
  ignored: boolean;
}

/** Git finds no rule in UTF-16 or in lines that end in CR alone. Forkpoint's own ignore file may be either. */
function asGitWouldRead(bytes: Buffer): Buffer {
  const decoded = decodeText(bytes);
  // Patterns match bytes, so those that are not Unicode still match the names that are spelled alike.
  const text = (decoded && roundTrips(bytes, decoded) ? Buffer.from(decoded) : bytes).toString("latin1");
  return Buffer.from(text.includes("\n") ? text : text.replaceAll("\r", "\n"), "latin1");
}

function letterCaseOf({ ignoreCase }: RepositoryRules): LetterCase {
  return ignoreCase ? "insensitive" : "sensitive";
}

function sameBytes(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one && other ? one.equals(other) : one === other;
}

/** Git's index has a path as an `entry` of its own, or has entries `inside` it. */
export type Tracking = "entry" | "inside";

export async function trackedPathsOf(rules: RepositoryRules): Promise<TrackedPaths> {
  const tracked = indexed.get(rules) ?? new TrackedPaths(await rules.tracked(), rules);
  indexed.set(rules, tracked);
  return tracked;
}

const indexed = new WeakMap<RepositoryRules, TrackedPaths>();

class TrackedPaths {
  readonly #fold: (path: string) => string;
  readonly #entries: Set<string>;
  readonly #folders: Set<string>;

  constructor(paths: readonly string[], { ignoreCase }: RepositoryRules) {
    this.#fold = ignoreCase ? foldCase : (path) => path;
    const folded = paths.map(this.#fold);
    this.#entries = new Set(folded);
    this.#folders = foldersHolding(folded);
  }

  trackingOf(path: string): Tracking | undefined {
    const folded = this.#fold(path);
    if (this.#entries.has(folded)) return "entry";
    return this.#folders.has(folded) ? "inside" : undefined;
  }
}
