import * as z from "zod/mini";
import { type ErrorCode, errorCodes, type Result } from "../errors.ts";
import { limits } from "../limits.ts";

/**
 * How a page and the extension talk. A page shows what it is sent and asks for what it wants done, from a
 * closed list.
 */
export interface Page {
  /** The schema of each request's parameters. */
  requests: Record<string, z.ZodMiniType>;
  /** The answer to each request that has one. */
  answers: object;
  update: unknown;
}

export type RequestName<P extends Page> = keyof P["requests"] & string;
export type RequestParams<P extends Page, Name extends RequestName<P>> = z.output<P["requests"][Name]>;
export type Answer<P extends Page, Name> = Name extends keyof P["answers"] ? P["answers"][Name] : void;

export type ToPage<Update> = { update: Update } | { id: number; result: Result<unknown> };

/** The titles of the buttons that go with each kind of error. */
export type NextSteps = Partial<Record<ErrorCode, string[]>>;

export const idSchema = z.string().check(z.minLength(1), z.maxLength(limits.name));

export const pathSchema = z.string().check(
  z.minLength(1),
  z.maxLength(limits.path),
  z.refine((path) => !path.split(/[/\\]/).includes("..")),
);

/** The editor's commands that a page may run, by their id after `forkpoint.`. */
const pageCommands = [
  "bisect",
  "capture",
  "diff",
  "diffBetween",
  "drop",
  "fixCheck",
  "fork",
  "forkWithAgent",
  "forkWithInstructions",
  "goto",
  "keepAll",
  "keepFile",
  "openPending",
  "openInTerminal",
  "rename",
  "reopen",
  "restore",
  "revert",
  "setUpModel",
  "ship",
  "showCheck",
  "showNote",
  "stop",
  "tryWays",
  "undoAll",
  "undoFile",
] as const;

/** What every page may ask. */
export const commonRequests = {
  /** The page has loaded, and knows nothing yet. */
  ready: z.strictObject({}),
  command: z.strictObject({
    name: z.enum(pageCommands),
    thread: z.optional(idSchema),
    capture: z.optional(idSchema),
    from: z.optional(idSchema),
    to: z.optional(idSchema),
    path: z.optional(pathSchema),
    note: z.optional(idSchema),
  }),
  nextStep: z.strictObject({ code: z.enum(errorCodes), index: z.int() }),
  openFile: z.strictObject({ path: pathSchema, line: z.optional(z.int().check(z.positive())) }),
  /** Shows a thread or a capture in the chat, and leaves the folder where it is. */
  look: z.strictObject({ thread: z.optional(idSchema), capture: z.optional(idSchema) }),
  copy: z.strictObject({ text: z.string() }),
};

export interface CommonPage extends Page {
  requests: typeof commonRequests;
}
