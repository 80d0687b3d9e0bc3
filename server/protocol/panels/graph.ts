import * as z from "zod/mini";
import type { ErrorValue } from "../errors.ts";
import type { FileChange } from "../snapshot.ts";
import type { Value } from "../table.ts";
import { commonRequests, idSchema, type NextSteps, pathSchema } from "./bridge.ts";

/** What a graph tab is about. Its page keeps this, so that the tab comes back after a reload. */
export const graphSubjectSchema = z.object({ folder: z.string() });

export type GraphSubject = z.output<typeof graphSubjectSchema>;

export const graphRequests = {
  ...commonRequests,
  show: z.strictObject({ capture: idSchema }),
  diff: z.strictObject({ from: idSchema, to: idSchema }),
  compare: z.strictObject({ threads: z.tuple([idSchema, idSchema]) }),
  pickFile: z.strictObject({}),
  /** Without a path, no file is filtered by. */
  filterByFile: z.strictObject({ path: z.optional(pathSchema) }),
};

export interface GraphState extends Value<"graph"> {
  subject: GraphSubject;
  loading: boolean;
  problem?: ErrorValue;
  /** The file that is filtered by, with the captures that changed it. */
  file?: { path: string; captures: string[] };
  nextSteps: NextSteps;
}

export type GraphUpdate =
  /** History only grows, so `state.captures` holds just those that follow the first `known`. */
  { type: "state"; state: GraphState; known: number } | { type: "reveal"; capture: string };

export interface GraphPage {
  requests: typeof graphRequests;
  answers: { show: Value<"show">; diff: FileChange[] };
  update: GraphUpdate;
}
