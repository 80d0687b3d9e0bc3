/** This file is a bundle of its own, loaded with the first page, so that activation need not parse zod. */
import * as z from "zod/mini";
import type { ErrorValue, Result } from "../errors.ts";
import type { Page } from "./bridge.ts";
import { chatRequests } from "./chat.ts";
import { compareRequests } from "./compare.ts";
import { graphRequests } from "./graph.ts";

export { compareSubjectSchema } from "./compare.ts";
export { graphSubjectSchema } from "./graph.ts";

const requestsOf = { chat: chatRequests, compare: compareRequests, graph: graphRequests };

export type PageName = keyof typeof requestsOf;

const envelopeSchema = z.strictObject({ id: z.int(), name: z.string(), params: z.unknown() });

/** Checks a page's message against its list of requests. Undefined means that it is no request at all. */
export function readRequest(
  page: PageName,
  message: unknown,
): { id: number; name: string; params: Result<unknown> } | undefined {
  const { data: request } = envelopeSchema.safeParse(message);
  return request && { ...request, params: check(requestsOf[page], request.name, request.params) };
}

function check(requests: Page["requests"], name: string, params: unknown): Result<unknown> {
  const parsed = Object.hasOwn(requests, name) ? requests[name]?.safeParse(params) : undefined;
  if (parsed?.success) return { ok: true, value: parsed.data };
  return { ok: false, error: refusalFor(parsed?.error.issues[0]) };
}

function refusalFor(issue: z.core.$ZodIssue | undefined): ErrorValue {
  if (issue?.code === "too_big") {
    const message = `That is over the limit of ${Number(issue.maximum).toLocaleString("en")}.`;
    return { code: "limit_exceeded", message, hint: "Shorten it and try again." };
  }
  const message = "The view asked for something that it may not.";
  return { code: "invalid_argument", message, hint: "Reload the window." };
}
