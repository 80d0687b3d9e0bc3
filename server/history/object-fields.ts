/**
 * The one table of the fields that name objects, in records and in the JSON blobs that records name. A field
 * of type `ObjectId` that is added to any of them, at any depth, does not compile until it is listed here.
 */

import type { MessageBodies } from "../protocol/conversation.ts";
import type { KnowledgeRevision } from "../protocol/documents.ts";
import { isRecord } from "../protocol/json.ts";
import { shortId } from "../protocol/phrases.ts";
import type { LogRecord, PurgeRecord } from "../protocol/records.ts";
import type { ObjectId, Snapshot } from "../protocol/snapshot.ts";

export interface NamedObject {
  id: ObjectId;
  mode: "file" | "tree";
  /** What it is, for people: `capture 3f2a91c0`. */
  owner: string;
}

/** The records of each type that can name an object. A purge's own ids count only where they replaced others. */
export type ObjectHolders = Record<
  "event" | Exclude<keyof typeof IN_RECORDS, "capture" | "message">,
  readonly LogRecord[]
>;

const IN_SNAPSHOT: Fields<Snapshot> = {
  tree: () => ({ mode: "tree", owner: "an unfinished goto" }),
  manifest: () => blob("the manifest of an unfinished goto"),
};

const IN_BODIES: Fields<MessageBodies> = {
  prompt: { images: { id: () => blob("an image of a prompt") } },
  tool: { images: { id: () => blob("an image that a tool gave") } },
};

const IN_KNOWLEDGE: Fields<KnowledgeRevision> = {
  documents: { text: ({ path }) => blob(`the document ${path}`) },
};

const IN_RECORDS: Fields<RecordsByType> = {
  capture: {
    tree: ({ id }) => ({ mode: "tree", owner: `capture ${shortId(id)}` }),
    manifest: ({ id }) => blob(`the manifest of capture ${shortId(id)}`),
  },
  message: {
    body: ({ kind, id }) => blob(`the ${kind} message ${shortId(id)}`, (IN_BODIES as AnyFields)[kind]),
  },
  check: { output: ({ capture }) => blob(`a check of capture ${shortId(capture)}`) },
  intent: { from: IN_SNAPSHOT, to: IN_SNAPSHOT },
  position: { arrivedWith: () => blob("the manifest of the last goto") },
  knowledge: { index: ({ id }) => blob(`knowledge revision ${shortId(id)}`, IN_KNOWLEDGE) },
};

/** Every object that the records name, themselves or through a JSON blob. `read` gives undefined for a lost one. */
export async function objectsNamedBy(
  holders: ObjectHolders,
  read: (id: ObjectId) => Promise<Buffer | undefined>,
): Promise<NamedObject[]> {
  const records = Object.values(holders)
    .flat()
    .flatMap((record) => (record.type === "intent" ? [...record.effects, record] : record));
  const named: NamedObject[] = [];
  const collect = async (value: unknown, fields: AnyFields): Promise<void> => {
    for (const { id, mode, owner, inside } of idsIn(value, fields)) {
      named.push({ id, mode, owner });
      const bytes = inside && (await read(id));
      if (bytes) await collect(JSON.parse(bytes.toString()), inside);
    }
  };
  for (const record of records) await collect(record, fieldsOf(record));
  return named;
}

/** Makes a record name what the purge put in place of its objects. */
export function replaceObjects(record: LogRecord, { replacements }: PurgeRecord): void {
  for (const { holder, key, id } of idsIn(record, fieldsOf(record))) holder[key] = replacements[id] ?? id;
  // Captures that shared a manifest, or had none, can need different ones, so each is listed under its capture's id.
  if (record.type === "capture") record.manifest = replacements[record.id] ?? record.manifest;
}

/** Each object id in `value`, with the object or list that holds it. */
function* idsIn(value: unknown, fields: AnyFields): Generator<FoundId> {
  for (const item of [value].flat(Infinity).filter(isRecord)) {
    for (const [name, field] of Object.entries(fields)) {
      const inner = item[name];
      if (typeof field !== "function") yield* idsIn(inner, field);
      else if (typeof inner === "string")
        yield { holder: item, key: name, id: inner, ...field(item as never) };
      else if (Array.isArray(inner)) {
        for (const [key, id] of inner.entries())
          yield { holder: inner as never, key, id, ...field(item as never) };
      }
    }
  }
}

function fieldsOf({ type }: LogRecord): AnyFields {
  return ((IN_RECORDS as AnyFields)[type] ?? {}) as AnyFields;
}

function blob(owner: string, inside?: AnyFields[string]): Naming {
  return { mode: "file", owner, inside: inside as AnyFields | undefined };
}

/** `inside` is set for a JSON blob that names further objects. */
type Naming = Omit<NamedObject, "id"> & { inside?: AnyFields };

type FoundId = Naming & { holder: Record<string, unknown>; key: string | number; id: ObjectId };

interface AnyFields {
  [key: string]: AnyFields | ((holder: never) => Naming);
}

/** An intent's effects are records in their own right. */
type RecordsByType = {
  [Each in Exclude<LogRecord, PurgeRecord> as Each["type"]]: Omit<Each, "effects">;
};

/** One entry for each field of `Holder` that is an object id or has one inside it. Lists and unions are seen through. */
type Fields<Holder> = {
  [Key in KeysOf<Holder> as true extends HasId<Field<Holder, Key>> ? Key : never]: FieldEntry<
    Holder,
    Field<Holder, Key>
  >;
};

/** Ids under keys that are not known ahead cannot be listed, so no entry fits them: keep such ids in a list. */
type FieldEntry<Holder, Value> =
  true extends IsId<Value>
    ? (holder: Holder) => Naming
    : string extends KeysOf<Value>
      ? never
      : Fields<Value>;

type KeysOf<Holder> = Holder extends object ? keyof Holder : never;
type Field<Holder, Key> = Holder extends object ? Item<Holder[Key & keyof Holder]> : never;
type Item<Value> = Value extends readonly (infer Each)[] ? Item<Each> : Value;
type IsId<Value> = Value extends string ? ("__objectId" extends keyof Value ? true : false) : false;
type HasId<Value> = Value extends string
  ? IsId<Value>
  : Value extends object
    ? HasId<Item<Value[keyof Value]>>
    : false;
