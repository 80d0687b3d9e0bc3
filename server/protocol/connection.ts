import * as z from "zod";
import { modelAccessSchema, type ClientRequests as RunRequests } from "./caller.ts";
import { limits } from "./limits.ts";
import type { TurnEvent } from "./turn-view.ts";

/** Who a client is and what it brings. It is the `initializationOptions` of `initialize`. */
export const callerSchema = z.object({
  access: modelAccessSchema.prefault({}),
  /** The agent that this client acts for. Without it, a person is the author. */
  agent: z.string().min(1).max(limits.name).optional(),
  /** The sandboxes that it lets Forkpoint restore files into. */
  sandboxes: z.array(z.enum(["workspace", "scratch"])).default(["workspace", "scratch"]),
  /** The {@link ClientRequests} that it answers. */
  serves: z.array(z.string()).default([]),
  /** A window's setting. The store keeps the last one that it was given. */
  autoCapture: z.boolean().optional(),
  /** The standing check, which runs after each turn that changed files for as long as this client is connected. */
  check: z.string().max(limits.label).regex(/\S/).optional(),
  /** Whether it wants {@link Notifications}. */
  listens: z.boolean().default(false),
});

export type Caller = z.input<typeof callerSchema>;

/** What the host tells the clients that listen. */
export interface Notifications {
  /** History, the folder's position or the running turns changed. */
  changed: Record<string, never>;
  /** Contents were erased, so whatever was read from the store earlier is to be read again. */
  purged: Record<string, never>;
  progress: Progress;
  turn: TurnEvent;
}

export interface Progress {
  /** The same for all reports of one piece of work: `Capturing files`. */
  title: string;
  done: number;
  total?: number;
  finished?: true;
}

/** What the host asks of clients that serve it. */
export interface ClientRequests extends RunRequests {
  /** The workspace's files that have unsaved text in this window. */
  unsavedFiles: { params: Record<string, never>; result: string[] };
  /** Saves those files, and answers with the bytes that each one that could not be saved would have. */
  saveFiles: { params: { paths: string[] }; result: { path: string; base64: string }[] };
}

export type ClientRequestName = keyof ClientRequests;

/** A client can be any program, so its answers are checked like its requests. */
export const answerSchemas: { [Name in ClientRequestName]: z.ZodType<ClientRequests[Name]["result"]> } = {
  approve: z.enum(["allow", "always", "deny"]).catch("deny"),
  admitFiles: z.boolean().catch(false),
  diagnostics: z.array(
    z.object({
      path: z.string(),
      line: z.number(),
      severity: z.enum(["error", "warning"]),
      message: z.string(),
      source: z.string().optional().catch(undefined),
    }),
  ),
  editorModels: z.array(
    z.object({
      id: z.string(),
      name: z.string().optional().catch(undefined),
      contextTokens: z.number().positive().optional().catch(undefined),
      images: z.boolean().optional().catch(undefined),
    }),
  ),
  editorAnswer: z.object({
    text: z.string(),
    calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })),
  }),
  unsavedFiles: z.array(z.string()),
  saveFiles: z.array(z.object({ path: z.string(), base64: z.string() })),
};
