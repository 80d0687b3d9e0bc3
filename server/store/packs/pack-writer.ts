import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { crc32 } from "node:zlib";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { PRIVATE_FILE } from "../durable.ts";
import { compress, type GitObject, isSmall } from "../objects/object.ts";
import { CompressionThread } from "./compression-thread.ts";
import { encodeEntryHeader } from "./entry.ts";
import { checksumOfFile, type Pack } from "./pack.ts";
import { encodePackIndex, type IndexEntry } from "./pack-index.ts";
import type { Packs } from "./packs.ts";

/** "PACK", version 2, and room for the count of objects. */
const HEADER = Buffer.from("5041434b0000000200000000", "hex");
const COUNT_OFFSET = 8;
const CHUNK_BYTES = 1024 * 1024;
/** From this many objects on, the small ones are worth the start of a thread. */
const MANY_OBJECTS = 1000;

/** Streams whole objects into a new pack. */
export class PackWriter {
  readonly #packs: Packs;
  readonly #stem: string;
  readonly #entries: IndexEntry[] = [];
  #descriptor: number | undefined;
  readonly #chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  #buffered = 0;
  #length = 0;
  #thread: CompressionThread | undefined;

  constructor(packs: Packs) {
    this.#packs = packs;
    this.#stem = packs.temporaryStem();
    this.#descriptor = openSync(`${this.#stem}.pack`, "wx", PRIVATE_FILE);
    this.#append(HEADER);
  }

  /** Calls may overlap, and the objects are then compressed side by side. */
  async add(id: ObjectId, { type, bytes }: GitObject): Promise<void> {
    const header = encodeEntryHeader(type, bytes.length);
    if (this.#entries.length >= MANY_OBJECTS) this.#thread ??= new CompressionThread();
    const stream = await (this.#thread && isSmall(bytes) ? this.#thread.compress(bytes) : compress(bytes));
    this.#entries.push({ id, offset: this.#length, crc: crc32(stream, crc32(header)) });
    this.#append(header);
    this.#append(stream);
  }

  /** Call it once every {@link add} has settled. */
  async finish(): Promise<Pack> {
    this.#drain();
    const count = Buffer.alloc(4);
    count.writeUInt32BE(this.#entries.length);
    writeSync(this.#file(), count, 0, count.length, COUNT_OFFSET);

    // The checksum covers the count, so it cannot be taken on the way.
    const checksum = await checksumOfFile(`${this.#stem}.pack`, this.#length);
    writeFileSync(this.#file(), checksum);
    this.#close();
    await writeFile(`${this.#stem}.idx`, await encodePackIndex(this.#entries, checksum), {
      mode: PRIVATE_FILE,
    });
    return this.#packs.install(this.#stem);
  }

  /** Removes what was not installed. */
  discard(): void {
    this.#close();
    this.#packs.remove(this.#stem);
  }

  #append(bytes: Buffer): void {
    if (this.#buffered + bytes.length > CHUNK_BYTES) this.#drain();
    if (bytes.length > CHUNK_BYTES) writeFileSync(this.#file(), bytes);
    else this.#buffered += bytes.copy(this.#chunk, this.#buffered);
    this.#length += bytes.length;
  }

  #drain(): void {
    writeFileSync(this.#file(), this.#chunk.subarray(0, this.#buffered));
    this.#buffered = 0;
  }

  #file(): number {
    if (this.#descriptor === undefined) throw new Error("The pack is closed.");
    return this.#descriptor;
  }

  #close(): void {
    this.#thread?.stop();
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
