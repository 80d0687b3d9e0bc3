import { isCoveredBy } from "../protocol/paths.ts";
import type { SkipReason } from "../protocol/snapshot.ts";
import { type EntryKind, nameRefusal } from "./git-refusals.ts";
import { type Enclosure, IgnoreScope, type OwnRules } from "./ignore-scope.ts";
import type { IgnoreSource } from "./ignore-source.ts";
import { kindOf, listFolder } from "./listing.ts";
import { childPath, locate } from "./paths.ts";
import { readEntry, statsOf } from "./read-file.ts";
import { isTemporaryName } from "./staging.ts";

export interface PolicyOptions {
  root: string;
  rules: IgnoreSource;
  maxFileBytes: number;
  /** The paths of Forkpoint's own data inside the root. */
  excluded: ReadonlySet<string>;
}

export interface Verdict {
  /** Why the entry is left out, if it is. */
  reason?: SkipReason;
  /** One of git's rules matches it, so only being tracked can bring it in. */
  matched?: true;
  /** A folder that is entered only for the tracked paths inside it. */
  partial?: true;
}

/** Decides which paths a capture leaves out, as far as their names and kinds can tell. */
export class Policy {
  protectedPaths: ReadonlySet<string> = new Set();

  constructor(private readonly options: PolicyOptions) {}

  async judge(scope: IgnoreScope, folder: string, name: string, kind: EntryKind): Promise<Verdict> {
    const path = childPath(folder, name);
    const refusal =
      this.options.excluded.has(path) || isTemporaryName(name) ? "store" : nameRefusal(name, kind);
    if (refusal) return { reason: refusal };
    const rule = scope.ignoredBy(name, kind === "folder" ? "folder" : "file");
    if (rule === "forkpoint") return { reason: "ignored" };
    const verdict = rule === "git" ? await this.judgeMatched(scope, path, name, kind) : {};
    if (verdict.reason) return verdict;
    if (this.protectedPaths.has(path)) return { ...verdict, reason: "protected" };
    return kind === "special" ? { ...verdict, reason: "special" } : verdict;
  }

  /** `read` gives the bytes of an ignore file, by its path. */
  async rulesOf(
    folder: string,
    kinds: ReadonlyMap<string, EntryKind>,
    read: (path: string) => Promise<Buffer | undefined> | Buffer | undefined,
  ): Promise<OwnRules> {
    // As in git, an ignore file that is a link does not count.
    const contents = async (name: string): Promise<Buffer | undefined> =>
      kinds.get(name) === "file" ? read(childPath(folder, name)) : undefined;
    return {
      gitignore: await contents(".gitignore"),
      forkpointignore: await contents(".forkpointignore"),
      repository: folder === "" || kinds.has(".git") ? await this.options.rules.rulesFor(folder) : undefined,
    };
  }

  readIgnoreFile(path: string): Buffer | undefined {
    const reading = readEntry(locate(this.options.root, path), IGNORE_FILE_MAX_BYTES);
    return typeof reading === "string" ? undefined : reading.bytes;
  }

  /** Why a capture made now would leave out `path`, which is taken for a file if it is not there. */
  async leftOut(path: string): Promise<SkipReason | undefined> {
    const { root, maxFileBytes } = this.options;
    const names = path.split("/");
    let folder = "";
    let enclosure: Enclosure | undefined;
    for (const [depth, name] of names.entries()) {
      const listing = listFolder(root, folder);
      if (typeof listing === "string" && listing !== "vanished") return listing;
      const kinds = typeof listing === "string" ? new Map<string, EntryKind>() : listing.kinds;
      const own = await this.rulesOf(folder, kinds, (file) => this.readIgnoreFile(file));
      const scope = new IgnoreScope(folder, own, enclosure);
      const kind = depth < names.length - 1 ? "folder" : (kinds.get(name) ?? "file");
      const { reason, partial } = await this.judge(scope, folder, name, kind);
      if (reason) return reason;
      folder = childPath(folder, name);
      enclosure = { scope, ignored: partial ?? false };
    }
    const stats = statsOf(locate(root, path));
    if (stats && kindOf(stats) === "folder")
      return listFolder(root, path) === "repository" ? "repository" : undefined;
    return stats?.isFile() && stats.size > maxFileBytes ? "too_large" : undefined;
  }

  /** Why no checkout may touch `path`, whatever a tree says. */
  forbidden(path: string): SkipReason | undefined {
    if (isCoveredBy(this.options.excluded, path)) return "store";
    return path
      .split("/")
      .map((name) => nameRefusal(name, "file"))
      .find((reason) => reason !== undefined);
  }

  private async judgeMatched(
    scope: IgnoreScope,
    path: string,
    name: string,
    kind: EntryKind,
  ): Promise<Verdict> {
    const tracking = await scope.tracking(name);
    if (tracking === "inside" && kind === "folder") return { matched: true, partial: true };
    // A folder is an entry of the index only as a submodule.
    const tracked =
      tracking === "entry" && (kind !== "folder" || statsOf(locate(this.options.root, `${path}/.git`)));
    return tracked ? { matched: true } : { matched: true, reason: "ignored" };
  }
}

/** Git passes over a larger one as well. */
const IGNORE_FILE_MAX_BYTES = 100 * 1024 * 1024;
