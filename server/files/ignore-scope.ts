import { encodePath } from "../protocol/path-bytes.ts";
import { foldCase, type IgnorePattern, type LetterCase, parseIgnoreFile } from "./ignore-pattern.ts";
import type { RepositoryRules } from "./ignore-source.ts";
import { childPath, foldersAbove } from "./paths.ts";

/** What one folder adds to the rules of the folders above it. */
export interface OwnRules {
  gitignore: Buffer | undefined;
  forkpointignore: Buffer | undefined;
  repository: RepositoryRules | undefined;
}

/** `git` still gives way to a path that is tracked; `forkpoint` does not. */
export type IgnoredBy = "git" | "forkpoint";

/** The ignore rules in force inside one folder. */
export class IgnoreScope {
  private readonly letterCase: LetterCase;
  /** Both strongest first. */
  private readonly gitLayers: Layer[];
  private readonly forkpointLayers: Layer[];
  /** Git ignores the folder itself, and it was entered only for its tracked paths. */
  private readonly insideIgnored: boolean;
  private readonly parent: IgnoreScope | undefined;
  private tracked: Promise<TrackedPaths> | undefined;

  constructor(
    private readonly path: string,
    private own: OwnRules,
    outer?: Enclosure,
  ) {
    const { repository } = own;
    this.parent = outer?.scope;
    this.letterCase = repository ? letterCaseOf(repository) : (this.parent?.letterCase ?? "sensitive");
    this.insideIgnored = outer?.ignored ?? false;
    const name = this.comparable(path.slice(path.lastIndexOf("/") + 1));
    const inherited = (layers: Layer[] = []): Layer[] =>
      layers.map(({ patterns, above }) => ({ patterns, above: [...above, name] }));
    this.gitLayers = [
      ...this.layerOf(own.gitignore),
      ...(repository?.excludes.flatMap(({ bytes, prefix }) => this.layerOf(bytes, prefix)).reverse() ?? []),
      ...inherited(this.parent?.gitLayers),
    ];
    this.forkpointLayers = [...this.layerOf(own.forkpointignore), ...inherited(this.parent?.forkpointLayers)];
  }

  get repository(): RepositoryRules | undefined {
    return this.own.repository;
  }

  ignoredBy(name: string, kind: "folder" | "file"): IgnoredBy | undefined {
    const subject = this.comparable(name);
    if (isIgnored(this.forkpointLayers, subject, kind)) return "forkpoint";
    return this.insideIgnored || isIgnored(this.gitLayers, subject, kind) ? "git" : undefined;
  }

  /** Whether a repository's index has `name` as an entry of its own, or has paths inside it. */
  async tracking(name: string): Promise<Tracking | undefined> {
    return this.trackingOf(childPath(this.path, name));
  }

  /** Takes rules that have the same patterns, where only the tracked paths can differ, and refuses others. */
  adopt(own: OwnRules): boolean {
    const same =
      sameBytes(own.gitignore, this.own.gitignore) &&
      sameBytes(own.forkpointignore, this.own.forkpointignore) &&
      own.repository?.excludes === this.repository?.excludes &&
      own.repository?.ignoreCase === this.repository?.ignoreCase;
    if (!same) return false;
    if (own.repository !== this.repository) this.tracked = undefined;
    this.own = own;
    return true;
  }

  private async trackingOf(path: string): Promise<Tracking | undefined> {
    if (!this.repository) return this.parent?.trackingOf(path);
    const fold = this.letterCase === "insensitive" ? foldCase : (text: string): string => text;
    this.tracked ??= this.repository.tracked().then((paths) => indexPaths(paths.map(fold)));
    const { entries, folders } = await this.tracked;
    const inner = fold(this.path === "" ? path : path.slice(this.path.length + 1));
    if (entries.has(inner)) return "entry";
    return folders.has(inner) ? "inside" : this.parent?.trackingOf(path);
  }

  private layerOf(bytes: Uint8Array | undefined, prefix = ""): Layer[] {
    if (!bytes) return [];
    const above = this.comparable(prefix).split("/").slice(0, -1);
    return [{ patterns: parseIgnoreFile(bytes, this.letterCase), above }];
  }

  private comparable(name: string): string {
    const bytes = /^[ -~]*$/.test(name) ? name : encodePath(name).toString("latin1");
    return this.letterCase === "insensitive" ? foldCase(bytes) : bytes;
  }
}

/** How a folder stands in the folder above it. */
export interface Enclosure {
  scope: IgnoreScope;
  ignored: boolean;
}

type Tracking = "entry" | "inside";

interface Layer {
  patterns: IgnorePattern[];
  /** The folders from the ignore file down to this one. */
  above: string[];
}

interface TrackedPaths {
  entries: Set<string>;
  folders: Set<string>;
}

function isIgnored(layers: Layer[], name: string, kind: "folder" | "file"): boolean {
  for (const { patterns, above } of layers) {
    const last = patterns.findLast(
      (pattern) => (kind === "folder" || !pattern.foldersOnly) && pattern.matches(above, name),
    );
    if (last) return !last.negated;
  }
  return false;
}

function indexPaths(paths: string[]): TrackedPaths {
  const folders = new Set<string>();
  for (const path of paths) {
    for (const folder of foldersAbove(path)) {
      if (folders.has(folder)) break;
      folders.add(folder);
    }
  }
  return { entries: new Set(paths), folders };
}

function letterCaseOf({ ignoreCase }: RepositoryRules): LetterCase {
  return ignoreCase ? "insensitive" : "sensitive";
}

function sameBytes(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one && other ? one.equals(other) : one === other;
}
