/** Keeps what a hosted agent's tools read from or write to left-out files out of the store. */

import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { resolve } from "node:path";
import { readManifest } from "../../files/manifest.ts";
import { Quotes } from "../../files/quotes.ts";
import { pathInside } from "../../protocol/containment.ts";
import type { ToolBody } from "../../protocol/conversation.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { realPath } from "../../sandbox/paths.ts";
import { ManagedTurn } from "../../turns/managed-turn.ts";

const NOT_STORED = "[Not stored: this call used a file that captures leave out.]";
/** Secrets are kept in small files, and in small folders. */
const SECRET_FILE_BYTES = 64 * 1024;
const SECRET_FOLDER_ENTRIES = 30;
const MAX_NAMED = 200;

export class LeftOutFiles {
  readonly #quotes = new Quotes("[left out]");
  /** The left-out files that were seen during the turn, each with the version that was read. */
  readonly #files = new Map<string, string>();
  readonly #paths = new Set<string>();

  constructor(private readonly turn: ManagedTurn) {}

  /** Call it before the agent starts too, since a command can remove the very file that it prints. */
  async survey(): Promise<void> {
    const { workspace, files } = this.turn;
    const inFolder = this.turn.sandbox === "workspace" ? workspace.files.lastSkipped() : undefined;
    const skipped =
      inFolder ?? (await readManifest(workspace.objects, files.tip()?.manifest ?? null)).skipped;
    for (const { path, reason } of skipped) {
      if (reason === "repository" || reason === "store") continue;
      this.#paths.add(path);
      for (const file of this.#fewFilesAt(path)) this.#learn(file);
    }
  }

  /**
   * A call that names a left-out file, or one outside the folder, keeps only that name. Any other may have come
   * across one, as a search does, so the lines of the small left-out files are struck from its output.
   */
  async removeFrom(body: ToolBody, named: string[]): Promise<ToolBody> {
    await this.survey();
    for (const path of named.slice(0, MAX_NAMED)) {
      if (await this.#isLeftOut(path, body.files !== undefined))
        return { ...body, call: { ...body.call, arguments: JSON.stringify({ path }) }, output: NOT_STORED };
    }
    return body.files ? body : { ...body, output: this.#quotes.strikeFrom(body.output) };
  }

  async #isLeftOut(path: string, isKnownAsFile: boolean): Promise<boolean> {
    const { sandbox } = this.turn.files;
    if (this.#files.has(path) || (!this.#paths.has(path) && isCoveredBy(this.#paths, path))) return true;
    const absolute = resolve(sandbox.root, path);
    if (!isKnownAsFile && !this.#stat(path)?.isFile()) return false;
    const inside = pathInside(sandbox.root, realPath(absolute) ?? absolute);
    return inside === undefined || (inside !== "" && (await sandbox.leftOut(inside)) !== undefined);
  }

  /** The file itself, or those of a small folder. */
  #fewFilesAt(path: string): string[] {
    const entries = [path];
    for (const entry of entries) {
      if (this.#stat(entry)?.isDirectory())
        entries.push(
          ...(this.#read(entry, (folder) =>
            readdirSync(folder)
              .slice(0, SECRET_FOLDER_ENTRIES + 1)
              .map((name) => `${entry}/${name}`),
          ) ?? []),
        );
      if (entries.length > SECRET_FOLDER_ENTRIES) return [];
    }
    return entries;
  }

  #learn(path: string): void {
    const stats = this.#stat(path);
    const version = `${stats?.mtimeMs} ${stats?.size}`;
    if (!stats?.isFile() || this.#files.get(path) === version) return;
    this.#files.set(path, version);
    if (stats.size <= SECRET_FILE_BYTES) this.#read(path, (file) => this.#quotes.learn(readFileSync(file)));
  }

  #stat(path: string): Stats | undefined {
    return this.#read(path, (file) => statSync(file));
  }

  /** What this process cannot read, the agent could not either. */
  #read<Value>(path: string, read: (absolute: string) => Value): Value | undefined {
    try {
      return read(resolve(this.turn.files.sandbox.root, path));
    } catch {
      return undefined;
    }
  }
}
