import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isIgnored, parseIgnoreFile } from "../base/gitignore.ts";
import { fieldsOf, type Git } from "./git.ts";
import type { Layout } from "./layout.ts";
import { stampOf } from "./metadata.ts";
import { type IgnoreSettings, readIgnoreSettings } from "./settings.ts";

/** What a repository adds to the ignore files inside one folder. */
export interface RepositoryRules {
  /** Weakest first. A prefix is the way from where the patterns apply down to the folder. */
  excludes: readonly { bytes: Uint8Array; prefix: string }[];
  ignoreCase: boolean;
  tracked(): Promise<readonly string[]>;
}

/** Keeps one folder's rules current with a few `stat` calls, and runs git only when a source changed. */
export class RulesReader {
  #settings?: { stamp: string; value: IgnoreSettings };
  #excludes?: { stamp: string; value: RepositoryRules["excludes"] };
  #index?: { stamp: string; listing?: Promise<Buffer> };
  #rules?: RepositoryRules;

  /** `git` runs in the folder. */
  constructor(
    private readonly git: Git,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  async read(layout: Layout): Promise<RepositoryRules> {
    const { excludesFile, ignoreCase } = await this.#readSettings(layout);
    const excludes = await this.#readExcludes(layout, excludesFile);
    const sameTracked = await this.#sameTracked(layout);
    if (!sameTracked || this.#rules?.excludes !== excludes || this.#rules.ignoreCase !== ignoreCase) {
      this.#rules = { excludes, ignoreCase, tracked: () => this.#tracked() };
    }
    return this.#rules;
  }

  async #readSettings(layout: Layout): Promise<IgnoreSettings> {
    const stamp = (sources: string[]): string => [layout.gitDirectory, ...sources.map(stampOf)].join();
    if (!this.#settings || this.#settings.stamp !== stamp(this.#settings.value.sources)) {
      const value = await readIgnoreSettings(this.git, layout, this.env);
      this.#settings = { value, stamp: stamp(value.sources) };
    }
    return this.#settings.value;
  }

  async #readExcludes(layout: Layout, excludesFile: string): Promise<RepositoryRules["excludes"]> {
    const steps = layout.prefix.split("/").slice(0, -1);
    const files = [
      { path: excludesFile, prefix: layout.prefix },
      { path: join(layout.commonDirectory, "info", "exclude"), prefix: layout.prefix },
      ...steps.map((_, depth) => ({
        path: join(layout.top, ...steps.slice(0, depth), ".gitignore"),
        prefix: `${steps.slice(depth).join("/")}/`,
      })),
    ];
    const stamp = files.map(({ path, prefix }) => `${prefix} ${stampOf(path)}`).join();
    if (this.#excludes?.stamp !== stamp) {
      const read = files.map(async ({ path, prefix }) => ({
        prefix,
        // Git too goes on without a file that it cannot read.
        bytes: await readFile(path).catch(() => Buffer.alloc(0)),
      }));
      const found = (await Promise.all(read)).filter(({ bytes }) => bytes.length > 0);
      this.#excludes = { stamp, value: withoutRulesOnFolder(found) };
    }
    return this.#excludes.value;
  }

  /** Most writes to the index stage or refresh a file, and leave the list of paths as it was. */
  async #sameTracked(layout: Layout): Promise<boolean> {
    const stamp = stampOf(join(layout.gitDirectory, "index"));
    const before = this.#index;
    if (before?.stamp === stamp) return true;
    this.#index = { stamp };
    return !before?.listing || (await before.listing).equals(await this.#listing());
  }

  async #tracked(): Promise<string[]> {
    return fieldsOf(await this.#listing());
  }

  /** A repository that git will not read tracks nothing; what its rules ignore is still listed as skipped. */
  #listing(): Promise<Buffer> {
    this.#index ??= { stamp: "" };
    this.#index.listing ??= this.git.bytes(["ls-files", "-z"]).catch(() => Buffer.alloc(0));
    return this.#index.listing;
  }
}

/** A rule that ignores the folder itself, like the `*` of a repository of dotfiles, would hide all that is in it. */
function withoutRulesOnFolder(files: { bytes: Buffer; prefix: string }[]): RepositoryRules["excludes"] {
  return files.map(({ bytes, prefix }) => {
    // Patterns match bytes, and Latin-1 has one character for each.
    const folders = Buffer.from(prefix).toString("latin1").split("/").slice(0, -1);
    const hidesFolder = (rules: Buffer): boolean => {
      const patterns = parseIgnoreFile(rules, "sensitive");
      return folders.some((name, at) =>
        isIgnored([{ patterns, above: folders.slice(0, at) }], name, "folder"),
      );
    };
    if (prefix === "" || !hidesFolder(bytes)) return { bytes, prefix };
    const lines = bytes.toString("latin1").split(/\r?\n/);
    const others = lines.filter((line) => !hidesFolder(Buffer.from(line, "latin1")));
    return { bytes: Buffer.from(others.join("\n"), "latin1"), prefix };
  });
}
