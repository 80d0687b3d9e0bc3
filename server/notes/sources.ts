import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { pace } from "../base/pace.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { blobId } from "../store/objects.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { editorText } from "./text.ts";

/** One file's contents, under the path that says which language they are in. */
export interface Version {
  path: string;
  blob: ObjectId;
}

export interface SourceFile extends Version {
  outline: Outline;
}

/** A path that differs between two trees. */
export interface Change {
  path: string;
  before?: ObjectId;
  after?: ObjectId;
}

const CACHED_CHARACTERS = 4 * 1024 * 1024;

/** Reads and parses files by their contents' id, so that no version is parsed twice in a row. */
export class Sources {
  readonly #outlines = new LRUCache<string, Outline>({ maxSize: CACHED_CHARACTERS });
  readonly #texts = new LRUCache<ObjectId, string>({ maxSize: CACHED_CHARACTERS });
  readonly #unstored = new LRUCache<ObjectId, Buffer>({ maxSize: CACHED_CHARACTERS });

  /** `read` answers undefined for contents that are gone, as after a purge. */
  constructor(private readonly read: (blob: ObjectId) => Promise<Buffer | undefined>) {}

  /** Makes contents that are not in the store readable for a while, under the id that they would have there. */
  hold(bytes: Buffer): ObjectId {
    const blob = blobId(bytes);
    this.#unstored.set(blob, bytes, { size: Math.min(bytes.length + 1, CACHED_CHARACTERS / 8) });
    return blob;
  }

  /** Empty for a file that is absent, gone or binary. */
  async text(blob: ObjectId | undefined): Promise<string> {
    await pace();
    if (blob === undefined) return "";
    const known = this.#texts.get(blob);
    if (known !== undefined) return known;
    const bytes = this.#unstored.get(blob) ?? (await this.read(blob));
    const text = (bytes && editorText(bytes)) ?? "";
    if (text) this.#texts.set(blob, text, { size: text.length });
    return text;
  }

  async outline({ path, blob }: Version): Promise<Outline> {
    const key = `${blob} ${dialectOf(path)}`;
    const known = this.#outlines.get(key);
    if (known) return known;
    const outline = await outlineOf(path, await this.text(blob));
    if (outline.language) this.#outlines.set(key, outline, { size: outline.text.length + 1 });
    return outline;
  }

  async parseAll(versions: Version[]): Promise<SourceFile[]> {
    const files: SourceFile[] = [];
    for (const version of versions) files.push({ ...version, outline: await this.outline(version) });
    return files;
  }
}

/** Equal for two paths under which the same text has the same symbols. */
export function dialectOf(path: string): string {
  return posix.extname(path) || posix.basename(path);
}

export function versionsOf(changes: Change[], side: "before" | "after"): Version[] {
  return changes.flatMap(({ path, [side]: blob }) => (blob === undefined ? [] : [{ path, blob }]));
}

export function addsOrDeletes({ before, after }: Change): boolean {
  return before === undefined || after === undefined;
}

/** The changes that lead back. */
export function reversed(changes: Change[]): Change[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}
