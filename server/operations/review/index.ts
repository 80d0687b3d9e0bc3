import type { reviewOperations } from "../../protocol/operations/review.ts";
import type { Handlers } from "../../workspace/context.ts";
import { accept, reject } from "./decide.ts";
import { review } from "./list.ts";

/** Reviewing agents' changes by hunk. */
export const reviewHandlers: Handlers<typeof reviewOperations> = { review, accept, reject };
