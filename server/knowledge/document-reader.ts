import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { decodeText, roundTrips } from "../base/text.ts";
import type { KnowledgeRevision, SkippedDocument } from "../protocol/documents.ts";
import { systemCode } from "../protocol/errors.ts";
import type { ObjectId } from "../protocol/snapshot.ts";

const MiB = 1024 * 1024;

/** The index lives in memory, at several times the size of its text. */
export const knowledgeLimits = { documentBytes: 10 * MiB, totalBytes: 50 * MiB, entries: 20_000 } as const;

/** Formats that are no prose even when their first bytes are plain text. */
const otherFormats = new Set(
  "pdf doc docx xls xlsx ppt pptx odt epub rtf ps png jpg jpeg gif webp ico svg zip gz tar mp3 mp4 exe bin wasm pem key"
    .split(" ")
    .map((extension) => `.${extension}`),
);

/** A file this fresh could be written again without its times changing. */
const SETTLED_MS = 2_000;

interface Found {
  path: string;
  location: string;
  stats: Stats;
}

/** A document that is not valid UTF-8 has both: what could be read of it, and the reason for the rest. */
interface Reading {
  text?: ObjectId;
  reason?: SkippedDocument["reason"];
}

/** A document's text as it is stored and searched. Undefined for a binary file. */
export function decodeDocument(bytes: Buffer): { text: string; isWhole: boolean } | undefined {
  const decoded = decodeText(bytes);
  if (decoded === undefined) return undefined;
  // A saved log has colour codes, which would cling to its words.
  const text = stripVTControlCharacters(decoded).replace(/\r\n?/g, "\n").replaceAll("\0", "");
  return { text, isWhole: roundTrips(bytes, decoded) };
}

/** Reads the documents of sources into the store. It rereads only the files that changed. */
export class DocumentReader {
  #known = new Map<string, Reading>();

  /** `home` is the real path of the stores. */
  constructor(
    private readonly place: { workspace: string; home: string },
    private readonly putBlob: (text: string) => ObjectId,
  ) {}

  /** Finds the documents without reading any, so that too much can be refused at once. */
  async survey(sources: readonly string[]): Promise<Survey> {
    const survey = new Survey(this.place.home);
    for (const source of sources) await survey.visit(source, resolve(this.place.workspace, source));
    return survey;
  }

  async read({ files, skipped }: Survey): Promise<Omit<KnowledgeRevision, "sources">> {
    const result: Omit<KnowledgeRevision, "sources"> = { documents: [], skipped: [...skipped] };
    const known = new Map<string, Reading>();
    for (const { path, location, stats } of files) {
      const version = [location, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join("\0");
      const reading = this.#known.get(version) ?? (await this.#readFile(location));
      if (Date.now() - stats.ctimeMs > SETTLED_MS) known.set(version, reading);
      if (reading.text) result.documents.push({ path, text: reading.text });
      if (reading.reason) result.skipped.push({ path, reason: reading.reason });
    }
    this.#known = known;
    return result;
  }

  async #readFile(location: string): Promise<Reading> {
    const bytes = await readFile(location).catch(() => undefined);
    if (bytes === undefined) return { reason: "unreadable" };
    const document = decodeDocument(bytes);
    if (!document) return { reason: "not_text" };
    return { text: this.putBlob(document.text), reason: document.isWhole ? undefined : "not_utf8" };
  }
}

class Survey {
  readonly files: Found[] = [];
  readonly skipped: SkippedDocument[] = [];
  isOverLimit = false;
  /** Real paths, so that overlapping sources count once and a link cannot lead in a circle. */
  readonly #seen = new Set<string>();
  #bytes = 0;

  constructor(private readonly home: string) {}

  async visit(path: string, location: string): Promise<void> {
    if (this.isOverLimit) return;
    try {
      const real = realpathSync.native(location);
      if (this.#seen.has(real)) return;
      this.#seen.add(real);
      const stats = statSync(real);
      if (this.#seen.size > knowledgeLimits.entries) this.#stopAt(path);
      else if (real === this.home) this.skipped.push({ path, reason: "hidden" });
      else if (stats.isDirectory()) await this.#visitFolder(path, real);
      else this.#addFile({ path, location: real, stats });
    } catch (error) {
      this.skipped.push({ path, reason: systemCode(error) === "ENOENT" ? "missing" : "unreadable" });
    }
  }

  async #visitFolder(path: string, location: string): Promise<void> {
    // Every turn starts with this walk, and its calls are several times faster when synchronous.
    await setImmediate();
    for (const name of readdirSync(location).sort()) {
      const child = path === "." ? name : `${path}/${name}`;
      // Hidden files hold settings and secrets. One that is wanted can be added by its name.
      if (name.startsWith(".") || name === "node_modules")
        this.skipped.push({ path: child, reason: "hidden" });
      else await this.visit(child, join(location, name));
    }
  }

  #addFile(found: Found): void {
    const { path, stats } = found;
    if (!stats.isFile() || otherFormats.has(extname(path).toLowerCase())) {
      this.skipped.push({ path, reason: "not_text" });
    } else if (stats.size > knowledgeLimits.documentBytes) {
      this.skipped.push({ path, reason: "too_large" });
    } else if (this.#bytes + stats.size > knowledgeLimits.totalBytes) {
      this.#stopAt(path);
    } else {
      this.#bytes += stats.size;
      this.files.push(found);
    }
  }

  #stopAt(path: string): void {
    this.isOverLimit = true;
    this.skipped.push({ path, reason: "over_limit" });
  }
}
