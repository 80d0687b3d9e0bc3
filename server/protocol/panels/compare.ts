import * as z from "zod/mini";
import type { Comparison } from "../comparison.ts";
import type { ErrorValue } from "../errors.ts";
import { commonRequests, idSchema, type NextSteps } from "./bridge.ts";

/** What a compare tab is about. Its page keeps this, so that the tab comes back after a reload. */
export const compareSubjectSchema = z.object({ folder: z.string(), threads: z.array(idSchema) });

export type CompareSubject = z.output<typeof compareSubjectSchema>;

export const compareRequests = { ...commonRequests, check: z.strictObject({}) };

export interface CompareState {
  subject: CompareSubject;
  /** Missing while it loads, and with a problem. */
  comparison?: Comparison;
  problem?: ErrorValue;
  nextSteps: NextSteps;
}

export interface ComparePage {
  requests: typeof compareRequests;
  answers: object;
  update: CompareState;
}
