import { isRecord } from "../../protocol/json.ts";

/** An error that the provider sent. Inside a stream it may have no status. */
export interface Refusal {
  message: string;
  status?: number;
  /** The provider's own names for it. */
  codes?: string;
  headers?: Headers;
}

/** Finds the error in a body, whichever of the many servers' shapes it has. */
export function refusalIn(body: unknown): Refusal {
  if (Array.isArray(body)) return refusalIn(body[0]);
  if (!isRecord(body)) return { message: textOf(body) };
  if (isRecord(body.error)) return refusalIn(body.error);
  const { message, error, detail, code, type, metadata } = body;
  // OpenRouter says only that the provider behind it failed, and puts that one's words here.
  const upstream = isRecord(metadata) ? metadata.raw : undefined;
  const said = [error, message, detail, upstream].map(textOf).filter(Boolean);
  return {
    message: (said.length > 0 || "message" in body ? said : [textOf(body)]).join(": "),
    status: typeof code === "number" && code >= 400 && code < 600 ? code : undefined,
    codes: `${textOf(code)} ${textOf(type)}`,
  };
}

function textOf(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value.trim() : JSON.stringify(value);
}
