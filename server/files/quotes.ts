import { decodeText } from "../base/text.ts";
import { PURGED } from "../protocol/keys.ts";

/** Shorter text is too common to be told from anyone else's. */
const SHORTEST = 10;
/** Tools cut a longer line short, so its start is looked for as well. */
const LONG_LINE = 200;
const MAX_PASSAGES = 200_000;
/** A word that is likely a key or a token, and worth finding without the rest of its line. */
const TOKEN = /[\w+/.-]{12,}/g;

const KEY_LIKE = /^(?=.*\d.*\d)(?=.*[a-z])[\w+/-]{16,}$/i;
/** A line without white space around it, or what a command prints of UTF-16's byte order mark and line endings. */
const TRIMMED = /[^\s\0\ufffd](?:.*[^\s\0\ufffd])?/s;
const MAX_BINARY_BYTES = 1024 * 1024;

/** The lines and tokens of a file that must not be stored, to be found wherever a command or a model repeated them. */
export class Quotes {
  readonly #passages = new Set<string>();
  readonly #lines = new Set<string>();
  /** The lengths of the passages that start alike, longest first. */
  readonly #lengthsByStart = new Map<string, number[]>();

  constructor(private readonly mark = PURGED) {}

  get full(): boolean {
    return this.#passages.size >= MAX_PASSAGES;
  }

  learn(bytes: Buffer): void {
    for (const line of linesOf(bytes)) if (this.#lines.size < MAX_PASSAGES) this.#lines.add(line);
    // A command prints the bytes as they are, and an editor or another agent may have shown them as Latin-1.
    const decoded = decodeText(bytes);
    const start = decoded === undefined ? bytes.subarray(0, MAX_BINARY_BYTES) : bytes;
    const raw = start.toString("latin1");
    const spellings = new Set([decoded, start.toString(), raw, raw.replaceAll("\0", "")]);
    for (const line of [...spellings].join("\n").split(/[\r\n]+/)) {
      if (this.full) return;
      const text = TRIMMED.exec(line)?.[0] ?? "";
      if (/[\p{L}\d]/u.test(text)) for (const passage of [text, text.slice(0, LONG_LINE)]) this.#add(passage);
      for (const [token] of text.matchAll(TOKEN)) if (/\d/.test(token)) this.#add(token);
    }
  }

  /** Whether another file holds one of its keys, or half of the lines of the shorter of the two. */
  resembles(bytes: Buffer): boolean {
    const lines = linesOf(bytes);
    const shared = lines.filter((line) => this.#lines.has(line)).length;
    if (shared > 0 && shared * 2 >= Math.min(lines.length, this.#lines.size)) return true;
    return lines.some((line) =>
      line.match(TOKEN)?.some((token) => this.#passages.has(token) && KEY_LIKE.test(token)),
    );
  }

  strikeFrom(text: string): string {
    if (this.#passages.size === 0) return text;
    let result = "";
    let copied = 0;
    for (let at = 0; at + SHORTEST <= text.length; at++) {
      const lengths = this.#lengthsByStart.get(text.slice(at, at + SHORTEST));
      const length = lengths?.find((each) => this.#passages.has(text.slice(at, at + each)));
      if (length === undefined) continue;
      result += text.slice(copied, at) + this.mark;
      copied = at + length;
      at = copied - 1;
    }
    return result + text.slice(copied);
  }

  #add(passage: string): void {
    if (passage.length < SHORTEST || this.full) return;
    this.#passages.add(passage);
    const start = passage.slice(0, SHORTEST);
    const lengths = this.#lengthsByStart.get(start) ?? [];
    if (lengths.includes(passage.length)) return;
    this.#lengthsByStart.set(
      start,
      [...lengths, passage.length].sort((a, b) => b - a),
    );
  }
}

/** The different lines of a text file that say something. */
function linesOf(bytes: Buffer): string[] {
  const lines = (decodeText(bytes) ?? "").split(/[\r\n]+/).map((line) => line.trim());
  return [...new Set(lines)].filter((line) => /\w/.test(line));
}
