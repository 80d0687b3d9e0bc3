import {
  closeSync,
  constants,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { messageOf } from "../protocol/errors.ts";
import type { LogRecord } from "../protocol/records.ts";
import {
  ifPresent,
  PRIVATE_FILE,
  replaceDurably,
  setAsideDirectory,
  setAsidePath,
  syncDirectoryNow,
} from "./durable.ts";
import { describeDamage, encodeEntry, type ParsedLog, parseLog } from "./log-format.ts";

/** What a log holds, and what is wrong with it, in sentences for people. */
export interface LogContents {
  records: LogRecord[];
  damage: string[];
}

/** The store's truth: an append-only file of checksummed entries. Only the holder of the lock opens it. */
export class Log {
  readonly #directory: string;
  readonly #path: string;
  /** Holds the count of entries apart from them, so that a log that lost whole entries at its end is noticed. */
  readonly #countPath: string;
  #count = 0;
  #length = 0;
  #closed = false;

  /** Reads the log, and sets a torn tail aside. */
  static open(directory: string): { log: Log } & LogContents {
    const log = new Log(directory);
    return { log, ...log.#recover() };
  }

  private constructor(directory: string) {
    this.#directory = directory;
    this.#path = join(directory, "log");
    this.#countPath = join(directory, "acknowledged");
  }

  /** All of the records are durable when this returns, and none of them counts if it throws. */
  append(records: LogRecord[]): void {
    if (this.#closed) throw new Error("The log is closed.");
    if (records.length === 0) return;
    const line = encodeEntry({ number: this.#count + 1, records });
    // Opening it each time costs microseconds, and no record can go to a file that was deleted meanwhile.
    withFile(this.#path, constants.O_WRONLY | constants.O_APPEND, (file) => {
      const { size } = fstatSync(file);
      // After a change by someone else, or a failed append that could not be taken back, start a fresh line.
      const bytes = size === this.#length || size === 0 ? line : Buffer.concat([Buffer.from("\n"), line]);
      try {
        writeFileSync(file, bytes);
        fdatasyncSync(file);
      } catch (error) {
        this.#truncate(size);
        throw error;
      }
      this.#length = size + bytes.length;
    });
    this.#count++;
    this.#noteCount();
  }

  /** Reads it again from the disk. */
  read(): LogContents {
    const bytes = this.#bytes();
    const parsed = parseLog(bytes);
    if (bytes.length > parsed.end + 1) parsed.damaged.push({ start: parsed.end + 1, end: bytes.length });
    return this.#contents(parsed);
  }

  /** Writes the intact entries as a new log, and returns where the old one was set aside. */
  mend(): string {
    const bytes = this.#bytes();
    const aside = setAsidePath(this.#directory, "history");
    replaceDurably(aside, bytes);
    const lines = parseLog(bytes).entries.map(({ records }, index) =>
      encodeEntry({ number: index + 1, records }),
    );
    const mended = Buffer.concat(lines);
    replaceDurably(this.#countPath, formatCount(lines.length));
    replaceDurably(this.#path, mended);
    this.#count = lines.length;
    this.#length = mended.length;
    return aside;
  }

  /** Replaces the log, in one step, by one with each record changed. Returns the new records. */
  rewrite(change: (record: LogRecord) => LogRecord): LogRecord[] {
    const entries = parseLog(this.#bytes()).entries.map(({ number, records }) => ({
      number,
      records: records.map(change),
    }));
    const bytes = Buffer.concat(entries.map(encodeEntry));
    replaceDurably(this.#path, bytes);
    this.#length = bytes.length;
    return entries.flatMap(({ records }) => records);
  }

  /** Whether a damaged log lies set aside. */
  get wasMended(): boolean {
    const names = ifPresent(() => readdirSync(setAsideDirectory(this.#directory))) ?? [];
    return names.some((name) => name.endsWith("-history"));
  }

  close(): void {
    this.#closed = true;
  }

  #recover(): LogContents {
    const bytes = this.#bytes();
    const parsed = parseLog(bytes);
    const acknowledged = Number(ifPresent(() => readFileSync(this.#countPath, "latin1")));
    this.#count = Math.max(
      parsed.entries.at(-1)?.number ?? 0,
      Number.isSafeInteger(acknowledged) ? acknowledged : 0,
    );
    const contents = this.#contents(parsed);

    if (bytes.length === 0) {
      writeFileSync(this.#path, "", { mode: PRIVATE_FILE });
      syncDirectoryNow(this.#directory);
    }
    try {
      contents.damage.push(...this.#trimTail(bytes, parsed.end));
    } catch (error) {
      // History must open on a full disk too. The next append starts a line of its own.
      contents.damage.push(`The log ends in a torn entry, which cannot be set aside: ${messageOf(error)}`);
    }
    return contents;
  }

  /** Makes the log end with its last entry and a line ending, and says what it set aside. */
  #trimTail(bytes: Buffer, end: number): string[] {
    const ending = end > 0 ? "\n" : "";
    const tail = bytes.subarray(end + ending.length);
    const aside = tail.length > 0 ? setAsidePath(this.#directory, "tail") : undefined;
    if (aside) replaceDurably(aside, tail);
    if (bytes.toString("latin1", end) !== ending) {
      this.#truncate(end);
      writeFileSync(this.#path, ending, { flag: "a", flush: true });
    }
    this.#length = end + ending.length;
    return aside ? [`The log ended in a torn entry, which was set aside in ${aside}.`] : [];
  }

  #contents(parsed: ParsedLog): LogContents {
    return {
      records: parsed.entries.flatMap((entry) => entry.records),
      damage: describeDamage(parsed, this.#count),
    };
  }

  #bytes(): Buffer {
    return ifPresent(() => readFileSync(this.#path)) ?? Buffer.alloc(0);
  }

  #truncate(length: number): void {
    withFile(this.#path, constants.O_WRONLY, (file) => ftruncateSync(file, length));
  }

  /** It needs no sync: written after the entry's own, it can fall behind the log but never run ahead. */
  #noteCount(): void {
    try {
      withFile(this.#countPath, constants.O_WRONLY | constants.O_CREAT, (file) =>
        writeSync(file, formatCount(this.#count), 0),
      );
    } catch {
      // The entry is durable, so the append has succeeded.
    }
  }
}

function formatCount(count: number): string {
  return `${String(count).padStart(12, "0")}\n`;
}

function withFile(path: string, flags: number, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, flags, PRIVATE_FILE);
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
