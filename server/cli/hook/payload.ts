import { Failure, messageOf } from "../../protocol/errors.ts";

/** JSON from another program. Any field may be missing or of another type. */
export type Payload = Record<string, unknown>;

export function parsePayload(json: string): Payload {
  let problem = "it is not an object";
  try {
    const payload = objectOf(JSON.parse(json.replace(/^\ufeff/, "")));
    if (payload) return payload;
  } catch (error) {
    // The parser's message quotes its input, which can hold a file's contents.
    problem = json.trim() ? (/at position \d+/.exec(messageOf(error))?.[0] ?? "syntax error") : "it is empty";
  }
  throw new Failure(
    "invalid_argument",
    `The event is not a JSON object (${problem}).`,
    "A hook takes one event of its agent on standard input.",
  );
}

export function objectOf(value: unknown): Payload | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as Payload)
    : undefined;
}

/** An object, or the JSON text of one. */
export function decodedObject(value: unknown): Payload | undefined {
  try {
    return objectOf(typeof value === "string" ? JSON.parse(value) : value);
  } catch {
    return undefined;
  }
}

/** The first of these fields that holds some text. */
export function textOf(payload: Payload | undefined, ...fields: string[]): string | undefined {
  return fields.map((field) => payload?.[field]).find(isText);
}

export function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter(isText) : [];
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}
