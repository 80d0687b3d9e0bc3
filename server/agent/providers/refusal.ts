import { isRecord } from "../../protocol/json.ts";

/** An error that the provider sent. Inside a stream it may have no status. */
export interface Refusal {
  message: string;
  status?: number;
  /** The provider's own names for it. */
  codes?: string;
  headers?: Headers;
  /** How long its body says to wait. */
  waitSeconds?: number;
}

export function refusalInText(body: string): Refusal {
  try {
    return refusalIn(JSON.parse(body));
  } catch {
    return refusalIn(body);
  }
}

/** Finds the error in a body, whichever of the many servers' shapes it has. */
export function refusalIn(body: unknown): Refusal {
  if (Array.isArray(body)) return refusalIn(body[0]);
  if (!isRecord(body)) return { message: textOf(body) };
  if (isRecord(body.error)) return refusalIn(body.error);
  const { message, error, detail, code, type, metadata, details, param } = body;
  // OpenRouter says only that the provider behind it failed, and puts that one's words here.
  const upstream = isRecord(metadata) ? metadata.raw : undefined;
  const said = [error, message, detail, upstream].map(textOf).filter(Boolean);
  // OpenAI may name the field that it refuses nowhere else.
  if (typeof param === "string" && !said.join().includes(param)) said.unshift(param);
  return {
    message: (said.length > 0 || "message" in body ? said : [textOf(body)]).join(": "),
    status: typeof code === "number" && code >= 400 && code < 600 ? code : undefined,
    codes: `${textOf(code)} ${textOf(type)} ${textOf(isRecord(details) ? details.error_code : undefined)}`,
    waitSeconds: secondsIn(
      /"retryDelay":"([\d.]+)(s)"/.exec(textOf(details)) ??
        /(?:try again|retry) (?:in|after) ([\d.]+) ?(ms|s)/i.exec(said.join()),
    ),
  };
}

function textOf(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value.trim() : JSON.stringify(value);
}

function secondsIn(match: RegExpExecArray | null): number | undefined {
  return match ? Number(match[1]) / (match[2] === "ms" ? 1000 : 1) : undefined;
}
