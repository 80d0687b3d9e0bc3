import { crc32 } from "node:zlib";
import type { LogRecord } from "../protocol/records.ts";

/** Records that were appended together, and so count together or not at all. */
export interface LogEntry {
  /** Counts from 1, so that an entry that is wholly gone is missed. */
  number: number;
  records: LogRecord[];
}

export interface Span {
  start: number;
  end: number;
}

export interface ParsedLog {
  entries: LogEntry[];
  /** Bytes that are no entry, before the last one that is. */
  damaged: Span[];
  /** Where the last entry ends, without its line ending; 0 if there is none. */
  end: number;
}

const CHECKSUM_LENGTH = 8;
const TAB = 0x09;
const NEWLINE = 0x0a;

/** `CHECKSUM tab NUMBER space JSON newline`. JSON holds no raw tab or newline, so either one is a place to resume. */
export function encodeEntry({ number, records }: LogEntry): Buffer {
  const payload = `${number} ${JSON.stringify(records)}`;
  return Buffer.from(`${checksumOf(payload)}\t${payload}\n`);
}

/** Finds every entry whose own bytes are intact, whatever happened to those around it. */
export function parseLog(bytes: Buffer): ParsedLog {
  const log: ParsedLog = { entries: [], damaged: [], end: 0 };
  let expectedStart = 0;
  let newline = -1;
  for (let tab = bytes.indexOf(TAB); tab >= 0; ) {
    const nextTab = bytes.indexOf(TAB, tab + 1);
    if (newline < tab) newline = indexOrEnd(bytes, bytes.indexOf(NEWLINE, tab));
    const start = tab - CHECKSUM_LENGTH;
    const found = start >= log.end && readEntry(bytes, tab, Math.min(newline, indexOrEnd(bytes, nextTab)));
    // A number that does not rise marks a stale copy of an earlier entry.
    if (found && found.entry.number > (log.entries.at(-1)?.number ?? 0)) {
      if (start !== expectedStart || (start > 0 && bytes[start - 1] !== NEWLINE)) {
        log.damaged.push({ start: Math.min(expectedStart, start), end: start });
      }
      log.entries.push(found.entry);
      log.end = found.end;
      expectedStart = found.end + 1;
    }
    tab = nextTab;
  }
  return log;
}

/** An entry ends at `limit`, or if its line ending is damaged, at some `}]` before that. */
function readEntry(bytes: Buffer, tab: number, limit: number): { entry: LogEntry; end: number } | undefined {
  const checksum = bytes.toString("latin1", tab - CHECKSUM_LENGTH, tab);
  const rest = bytes.subarray(tab + 1, limit);
  const length = checksumOf(rest) === checksum ? rest.length : matchingPrefix(rest, checksum);
  if (!length) return undefined;
  const payload = rest.toString("utf8", 0, length);
  const space = payload.indexOf(" ");
  try {
    const records = JSON.parse(payload.slice(space)) as LogRecord[];
    return { entry: { number: Number(payload.slice(0, space)), records }, end: tab + 1 + length };
  } catch {
    return undefined;
  }
}

function matchingPrefix(bytes: Buffer, checksum: string): number | undefined {
  let crc = 0;
  for (let from = 0, at = bytes.indexOf("}]"); at >= 0; at = bytes.indexOf("}]", from)) {
    crc = crc32(bytes.subarray(from, at + 2), crc);
    from = at + 2;
    if (toHex(crc) === checksum) return from;
  }
  return undefined;
}

function checksumOf(payload: Buffer | string): string {
  return toHex(crc32(payload));
}

function toHex(crc: number): string {
  return crc.toString(16).padStart(CHECKSUM_LENGTH, "0");
}

function indexOrEnd(bytes: Buffer, index: number): number {
  return index < 0 ? bytes.length : index;
}

/** What is wrong with a log that should hold `acknowledged` entries, a sentence for each fault. */
export function describeDamage({ entries, damaged }: ParsedLog, acknowledged: number): string[] {
  const faults = damaged.map(({ start, end }) =>
    end > start
      ? `The log is damaged from byte ${start} to byte ${end}.`
      : `The log has a damaged line ending at byte ${start}.`,
  );
  let previous = 0;
  for (const number of [...entries.map((entry) => entry.number), acknowledged + 1]) {
    if (number === previous + 2) faults.push(`The log has lost its entry ${previous + 1}.`);
    if (number > previous + 2) faults.push(`The log has lost its entries ${previous + 1} to ${number - 1}.`);
    previous = number;
  }
  return faults;
}
