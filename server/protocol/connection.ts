import * as z from "zod";
import { type ClientRequests as RunRequests, modelAccessSchema } from "./caller.ts";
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
  /** Whether it wants {@link Notifications}. */
  listens: z.boolean().default(false),
});

export type Caller = z.input<typeof callerSchema>;

/** What the host tells the clients that listen. */
export interface Notifications {
  /** History, the folder's position or the running turns changed. */
  changed: Record<string, never>;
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
