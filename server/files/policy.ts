import { isCoveredBy } from "../protocol/paths.ts";
import type { SkipReason } from "../protocol/snapshot.ts";
import { type EntryKind, nameRefusal } from "./git-refusals.ts";
import type { IgnoreFiles } from "./ignore-files.ts";
import { type Enclosure, IgnoreScope, type IgnoreSource, type OwnRules } from "./ignore-scope.ts";
import { listFolder } from "./listing.ts";
import { childPath, locate } from "./paths.ts";
import { readEntry, statsOf } from "./read-file.ts";
import { isTemporaryName } from "./staging.ts";

interface PolicyOptions {
  root: string;
  rules: IgnoreSource;
  ignoreFiles: IgnoreFiles;
  maxFileBytes: number;
  /** The paths of Forkpoint's own data inside the root. */
  excluded: ReadonlySet<string>;
  purgedText?: PurgedText;
}

export interface PurgedText {
  readonly hasPurgedText: boolean;
  holdsPurgedText(bytes: Buffer, path: string): boolean;
}

interface Verdict {
  /** Why the entry is left out, if it is. */
  reason?: SkipReason;
  /** One of git's rules matches it, so only being tracked can bring it in. */
  matched?: true;
  /** A folder that is entered only for the tracked paths inside it. */
  partial?: true;
}

/** Decides which paths a capture leaves out. */
export class Policy {
  protectedPaths: ReadonlySet<string> = new Set();

  constructor(private readonly options: PolicyOptions) {}

  async judge(scope: IgnoreScope, folder: string, name: string, kind: EntryKind): Promise<Verdict> {
    const path = childPath(folder, name);
    const refusal =
      this.options.excluded.has(path) || isTemporaryName(name) || name.startsWith(".watchman-cookie-")
        ? "store"
        : nameRefusal(name, kind);
    if (refusal) return { reason: refusal };
    const rule = scope.ignoredBy(name, kind === "folder" ? "folder" : "file");
    if (rule === "forkpoint") return { reason: "ignored" };
    const verdict = rule === "git" ? await this.#judgeMatched(scope, path, name, kind) : {};
    if (verdict.reason) return verdict;
    if (this.protectedPaths.has(path)) return { ...verdict, reason: "protected" };
    return kind === "special" ? { ...verdict, reason: "special" } : verdict;
  }

  async rulesOf(folder: string, kinds: ReadonlyMap<string, EntryKind>): Promise<OwnRules> {
    const { ignoreFiles, rules } = this.options;
    // As in git, an ignore file that is a link does not count.
    const read = (name: string): Buffer | undefined =>
      kinds.get(name) === "file" ? ignoreFiles.read(childPath(folder, name)) : undefined;
    return {
      gitignore: read(".gitignore"),
      forkpointignore: read(".forkpointignore"),
      repository: folder === "" || kinds.has(".git") ? await rules.rulesFor(folder) : undefined,
    };
  }

  /** Why a capture made now would leave out `path`, which is taken for a file if it is not there. */
  async leftOut(path: string): Promise<SkipReason | undefined> {
    const { root, maxFileBytes, purgedText } = this.options;
    const names = path.split("/");
    let folder = "";
    let enclosure: Enclosure | undefined;
    for (const [depth, name] of names.entries()) {
      const listing = listFolder(root, folder);
      if (typeof listing === "string" && listing !== "vanished") return listing;
      const kinds = typeof listing === "string" ? new Map<string, EntryKind>() : listing.kinds;
      const own = await this.rulesOf(folder, kinds);
      const scope = new IgnoreScope(folder, own, enclosure);
      const kind = depth < names.length - 1 ? "folder" : (kinds.get(name) ?? "file");
      const { reason, partial } = await this.judge(scope, folder, name, kind);
      if (reason) return reason;
      folder = childPath(folder, name);
      enclosure = { scope, ignored: partial ?? false };
    }
    const stats = statsOf(locate(root, path));
    if (stats?.isDirectory()) {
      const listing = listFolder(root, path);
      return listing === "repository" || listing === "worktree" ? listing : undefined;
    }
    if (!stats?.isFile()) return undefined;
    if (stats.size > maxFileBytes) return "too_large";
    const reading = purgedText?.hasPurgedText && readEntry(locate(root, path), maxFileBytes, stats);
    return typeof reading === "object" && this.holdsPurgedText(reading.bytes, path)
      ? "purged_text"
      : undefined;
  }

  get hasPurgedText(): boolean {
    return this.options.purgedText?.hasPurgedText ?? false;
  }

  holdsPurgedText(bytes: Buffer, path: string): boolean {
    return this.options.purgedText?.holdsPurgedText(bytes, path) ?? false;
  }

  /** Why no checkout may touch `path`, whatever a tree says. */
  forbidden(path: string): SkipReason | undefined {
    if (isCoveredBy(this.options.excluded, path)) return "store";
    return path
      .split("/")
      .map((name) => nameRefusal(name, "file"))
      .find((reason) => reason !== undefined);
  }

  async #judgeMatched(scope: IgnoreScope, path: string, name: string, kind: EntryKind): Promise<Verdict> {
    const tracking = await scope.tracking(name);
    if (tracking === "inside" && kind === "folder") return { matched: true, partial: true };
    // A folder is an entry of the index only as a submodule.
    const tracked =
      tracking === "entry" && (kind !== "folder" || statsOf(locate(this.options.root, `${path}/.git`)));
    return tracked ? { matched: true } : { matched: true, reason: "ignored" };
  }
}
