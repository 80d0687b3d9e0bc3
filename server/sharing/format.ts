/**
 * One thread as it travels. These shapes are a released format: a field may be added, never changed or removed.
 * Whatever a schema does not name is dropped, at both ends.
 *
 * The events are a plain list and name no parent, so they can form no loop and refer to nothing outside.
 */
import * as z from "zod";
import { imageTypes, limits } from "../protocol/limits.ts";
import { skipReasons } from "../protocol/snapshot.ts";

export const SHARE_FORMAT = 1;

const id = z.string().regex(/^[\w-]{1,64}$/);
const objectId = z.string().regex(/^[0-9a-f]{40}$/);
const commit = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/);
const time = z.number().int().min(0).max(1e14);
const tally = z.number().int().nonnegative();
const words = z.string().max(limits.note);
const name = z
  .string()
  .min(1)
  .max(limits.name * 2);

export const insidePath = z
  .string()
  .min(1)
  .max(limits.path)
  .refine(
    (path) => !/^[\\/]|(^|[\\/])\.\.([\\/]|$)/.test(path) && !path.includes("\0"),
    "a path leads out of the folder",
  );

/** Whose it is, if the one who shares it fetched it. */
const owner = name.optional();

const author = z.discriminatedUnion("type", [
  z.object({ type: z.literal("person"), owner }),
  z.object({ type: z.literal("git") }),
  z.object({ type: z.literal("agent"), name, model: name.optional(), owner }),
]);

const note = z.object({
  note: id,
  revision: id,
  text: words,
  kind: z.enum(["constraint", "rationale", "todo"]),
  state: z.enum(["open", "resolved", "removed"]),
  author,
  anchor: z.object({
    path: insidePath,
    line: tally.min(1).optional(),
    endLine: tally.min(1).optional(),
    column: tally.optional(),
    symbol: words.optional(),
  }),
});

const event = { id, time, author, label: words.optional() };

const capture = z.object({
  type: z.literal("capture"),
  ...event,
  kind: z.enum([
    "start",
    "manual",
    "edits",
    "unsaved",
    "step",
    "turn",
    "note",
    "restore",
    "revert",
    "carry",
    "git",
  ]),
  tree: objectId,
  manifest: objectId.nullable(),
  changed: tally,
  changedInTurn: tally.optional(),
  turn: id.optional(),
  outcome: z.object({ status: z.enum(["completed", "cancelled", "failed", "interrupted"]) }).optional(),
  git: z
    .object({
      commit: commit.nullable(),
      branch: words.nullable(),
      filesFrom: z.object({ commit: commit.nullable() }).optional(),
    })
    .optional(),
  notes: z.array(note).optional(),
});

const tokens = tally.nullable();

const message = z.object({
  type: z.literal("message"),
  ...event,
  kind: z.enum(["prompt", "answer", "tool"]),
  turn: id,
  body: objectId,
  usage: z.object({ input: tokens, cached: tokens, output: tokens }).optional(),
  durationMs: z.number().optional(),
});

export const threadSchema = z.object({
  name,
  time,
  author,
  /** The event that it was forked from. Those up to it are inherited. */
  base: id,
  decided: z
    .object({ status: z.enum(["abandoned", "shipped"]), reason: words.optional(), author, time })
    .optional(),
  /** The first is the root: files and notes alone. */
  events: z.tuple([capture], z.discriminatedUnion("type", [capture, message])),
  checks: z.array(
    z.object({
      capture: id,
      time,
      command: words,
      exitCode: z.number().int().nullable(),
      durationMs: z.number(),
      output: objectId,
    }),
  ),
  headMoves: z.array(z.object({ capture: id, commits: z.array(commit), after: id.optional() })),
});

export type SharedThread = z.output<typeof threadSchema>;

const call = z.object({ id: z.string(), name: z.string(), arguments: z.string() });
const images = z
  .array(z.object({ id: objectId, type: z.enum(imageTypes), path: insidePath.optional() }))
  .max(limits.images)
  .optional();

export const bodySchemas = {
  prompt: z.object({
    text: z.string(),
    attachments: z
      .array(
        z.object({
          path: insidePath,
          lines: z.object({ start: tally, end: tally }).optional(),
          text: z.string(),
        }),
      )
      .optional(),
    images,
    retry: z.boolean().optional(),
  }),
  answer: z.object({
    text: z.string(),
    calls: z.array(call),
    reasoning: z.string().optional(),
    cut: z.enum(["length", "interrupted"]).optional(),
  }),
  tool: z.object({
    call,
    status: z.enum(["ok", "failed", "refused", "cancelled", "interrupted"]),
    output: z.string(),
    action: z
      .enum(["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "plan", "other"])
      .optional(),
    /** So that a purge of one of them finds this message. */
    files: z.array(z.object({ path: insidePath })).optional(),
    images,
  }),
};

export const manifestSchema = z.object({
  skipped: z
    .array(
      z.object({
        path: insidePath,
        reason: z.string().refine((reason) => Object.hasOwn(skipReasons, reason)),
      }),
    )
    .optional(),
  modes: z.record(insidePath, tally.max(0o777)).optional(),
});

/** At the top of each store's commit. */
export const headerSchema = z.object({
  format: z.number(),
  owner: z.string(),
  /** Where in the repository the store's folder is. Paths are taken from there. */
  folder: z.string().default(""),
});

/** A name from git's settings or from a remote, fit to stand before a thread's. */
export function ownerName(given: string): string {
  return (
    given
      .replace(/[\p{C}/]+/gu, " ")
      .trim()
      .slice(0, 60) || "someone"
  );
}
