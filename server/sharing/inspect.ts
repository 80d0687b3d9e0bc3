/** Reads one thread of a remote, and refuses it unless all that it names is there, well formed and within bounds. */
import type * as z from "zod";
import { pace } from "../base/pace.ts";
import { nameRefusal } from "../files/git-refusals.ts";
import { limits } from "../protocol/limits.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { findEntry, type ObjectStore } from "../store/objects.ts";
import { bodySchemas, manifestSchema, type SharedThread, threadSchema } from "./format.ts";
import { RECORD } from "./layout.ts";

const MAX_DEPTH = 200;

export async function readThread(objects: ObjectStore, folder: ObjectId): Promise<SharedThread> {
  const bytes = await objects.readBlob(findEntry(objects.readTree(folder), RECORD)?.id ?? "");
  if (bytes.length > limits.sharedRecordBytes) throw new Error("its record is too large");
  return parsed(threadSchema, JSON.parse(bytes.toString()));
}

/** One inspector serves a whole fetch, since threads share most of their trees. */
export class Inspector {
  readonly #entries = new Map<ObjectId, number>();

  constructor(private readonly objects: ObjectStore) {}

  async inspect(folder: ObjectId): Promise<SharedThread> {
    const { objects } = this;
    const thread = await readThread(objects, folder);
    // Git has checked that all of these arrived whole. Any other id could be one of another store's.
    const own = new Set(
      objects.readTree(findEntry(objects.readTree(folder), "objects")?.id ?? "").map(({ id }) => id),
    );
    const named = (id: ObjectId): ObjectId => {
      if (!own.has(id)) throw new Error("it names contents that it lacks");
      return id;
    };
    const json = async (id: ObjectId): Promise<unknown> =>
      JSON.parse((await objects.readBlob(named(id))).toString());
    const captures = new Set(thread.events.filter(({ type }) => type === "capture").map(({ id }) => id));
    if (new Set(thread.events.map(({ id }) => id)).size < thread.events.length || !captures.has(thread.base))
      throw new Error("its events do not form a line");
    for (const event of thread.events) {
      if (event.type === "capture") {
        await this.#count(named(event.tree), 0);
        if (event.manifest) parsed(manifestSchema, await json(event.manifest));
        continue;
      }
      const given = await json(event.body);
      const body = parsed<object>(bodySchemas[event.kind], given);
      // The blob is used as it is, so it must hold nothing that the schema would drop.
      if (JSON.stringify(body) !== JSON.stringify(given))
        throw new Error("a message holds more than this version knows");
      for (const { id } of (body as { images?: { id: ObjectId }[] }).images ?? [])
        await objects.readBlob(named(id));
    }
    for (const { output } of thread.checks) await objects.readBlob(named(output));
    return thread;
  }

  /** A few small trees that name each other many times can stand for billions of files. */
  async #count(tree: ObjectId, depth: number): Promise<number> {
    const known = this.#entries.get(tree);
    if (known !== undefined) return known;
    await pace();
    let count = 0;
    for (const { name, mode, id } of this.objects.readTree(tree)) {
      const kind = mode === "tree" ? "folder" : mode === "symlink" ? "link" : "file";
      if (name.includes("/") || nameRefusal(name, kind))
        throw new Error(`it has a file that cannot be written here, ${JSON.stringify(name)}`);
      count += 1 + (mode === "tree" && depth < MAX_DEPTH ? await this.#count(id, depth + 1) : 0);
      if (depth >= MAX_DEPTH || count > limits.files) throw new Error("it has too many files");
    }
    this.#entries.set(tree, count);
    return count;
  }
}

function parsed<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { data, error } = schema.safeParse(given);
  if (error)
    throw new Error(
      `its record is damaged at ${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`,
    );
  return data;
}
