import type { IgnoreSource, RepositoryRules } from "../../files/ignore-source.ts";
import { listFiles, type TreeReader } from "../../files/trees.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";

const noExcludes: RepositoryRules["excludes"] = [];

/**
 * The workspace's ignore rules for a scratch directory, which has no git index. The tree that it was restored
 * from stands in for one: a file that was captured stays captured, whatever rule matches it.
 */
export class TrackedRules implements IgnoreSource {
  #tree: ObjectId | undefined;
  #current: { source: RepositoryRules | undefined; rules: RepositoryRules } | undefined;

  constructor(
    private readonly workspace: IgnoreSource,
    private readonly objects: TreeReader,
  ) {}

  track(tree: ObjectId): void {
    if (tree !== this.#tree) this.#current = undefined;
    this.#tree = tree;
  }

  async rulesFor(folder: string): Promise<RepositoryRules | undefined> {
    if (folder !== "") return undefined;
    const source = await this.workspace.rulesFor("");
    if (this.#current === undefined || this.#current.source !== source) {
      const tree = this.#tree;
      const tracked = async (): Promise<string[]> =>
        tree ? listFiles(this.objects, tree).map(({ path }) => path) : [];
      const rules = {
        excludes: source?.excludes ?? noExcludes,
        ignoreCase: source?.ignoreCase ?? false,
        tracked,
      };
      this.#current = { source, rules };
    }
    return this.#current.rules;
  }
}
