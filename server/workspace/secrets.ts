/** What must not enter the store: the providers' keys, and every text that was purged. */

import type { PurgedText } from "../files/policy.ts";
import { withoutKeys } from "../protocol/keys.ts";
import { isCoveredBy } from "../protocol/paths.ts";
import { shortId } from "../protocol/phrases.ts";
import type { IntentRecord, LogRecord, PurgeRecord, RenameRecord } from "../protocol/records.ts";
import { occursIn, strikeOut, versionHash } from "../store/fingerprints.ts";
import { blobId } from "../store/objects/object.ts";

/** The fields of records that hold words. All others hold ids, paths or fixed values. */
const WORDS_IN_RECORDS = new Set([
  "command",
  "hint",
  "instructions",
  "label",
  "message",
  "name",
  "reason",
  "summary",
  "symbol",
  "text",
  "title",
]);

/** The fields of messages and live events that hold ids, paths or fixed values. All others can hold words. */
const FIXED_IN_MESSAGES = new Set(
  "action api baseUrl cacheKey capture code cut id keepFrom kind name notes origin path required status stub topic type version".split(
    " ",
  ),
);

interface Purges {
  purges: readonly Pick<PurgeRecord, "time" | "versions" | "fingerprints">[];
  journal: { exemptPaths: ReadonlySet<string> };
}

/**
 * `Workspace` passes every record and every stored text through here. Whoever cuts a text short calls `hide` first,
 * since half a secret cannot be recognised. A file is never altered: one that holds purged text is left out.
 */
export class Secrets implements PurgedText {
  /** Those of every client since the host started. */
  #keys: string[] = [];

  constructor(private readonly history: Purges) {}

  get hasPurgedText(): boolean {
    return this.history.purges.some(({ fingerprints, versions }) => fingerprints ?? versions);
  }

  addKeys(keys: string[]): void {
    this.#keys = [...new Set([...this.#keys, ...keys])].sort((a, b) => b.length - a.length);
  }

  /** Also true for the very contents of a file that was purged, under any name. */
  holdsPurgedText(bytes: Buffer, path: string): boolean {
    const { purges, journal } = this.history;
    if (!this.hasPurgedText || isCoveredBy(journal.exemptPaths, path)) return false;
    const id = blobId(bytes);
    return purges.some(
      ({ time, versions, fingerprints }) =>
        versions?.includes(versionHash(time, id)) ?? fingerprints?.some((each) => occursIn(bytes, each)),
    );
  }

  withoutPurgedText(bytes: Buffer): Buffer {
    return strikeOut(
      bytes,
      this.history.purges.flatMap(({ fingerprints = [] }) => fingerprints),
    );
  }

  readonly hide = (text: string): string => {
    const rest = withoutKeys(text, this.#keys);
    if (!this.hasPurgedText) return rest;
    const bytes = Buffer.from(rest);
    const struck = this.withoutPurgedText(bytes);
    return struck === bytes ? rest : struck.toString();
  };

  /** These two give back the same object where there is nothing to hide. */
  hideInMessage<Value>(value: Value): Value {
    return mapStrings(value, "", (text, field) => (FIXED_IN_MESSAGES.has(field) ? text : this.hide(text)));
  }

  hideInRecord<Logged extends LogRecord>(record: Logged): Logged {
    const hidden = mapStrings(record, "", (text, field) =>
      WORDS_IN_RECORDS.has(field) ? this.hide(text) : text,
    );
    if (hidden.type === "intent")
      return { ...hidden, effects: (record as IntentRecord).effects.map((each) => this.hideInRecord(each)) };
    if (
      (hidden.type !== "thread" && hidden.type !== "rename") ||
      hidden.name === (record as RenameRecord).name
    )
      return hidden;
    // Two names must not become one.
    return {
      ...hidden,
      name: `${hidden.name} ${shortId(hidden.type === "thread" ? hidden.id : hidden.thread)}`,
    };
  }
}

function mapStrings<Value>(
  value: Value,
  field: string,
  change: (text: string, field: string) => string,
): Value {
  if (typeof value === "string") return change(value, field) as Value;
  if (typeof value !== "object" || value === null) return value;
  let result = value;
  for (const [key, part] of Object.entries(value)) {
    const changed: unknown = mapStrings(part, Array.isArray(value) ? field : key, change);
    if (changed !== part)
      result = Object.assign(Array.isArray(result) ? [...result] : { ...result }, {
        [key]: changed,
      }) as typeof result;
  }
  return result;
}
