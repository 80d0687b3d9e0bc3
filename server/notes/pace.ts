import { pacer } from "../base/pace.ts";

/** One for all of notes: their loops nest, and many a short one would never use up a slice of its own. */
export const pace = pacer();
