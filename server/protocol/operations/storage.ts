import * as z from "zod";
import { limits } from "../limits.ts";
import { answers, operation } from "../operation.ts";
import { pathParam } from "../params.ts";

export interface Storage {
  /** The store's directory. */
  store: string;
  /** Its size on the disk, which `parts` add up to. */
  bytes: number;
  parts: { objects: number; log: number; caches: number; other: number };
  captures: number;
  /** The paths whose versions take the most room, as stored. */
  largest: { path: string; bytes: number; versions: number }[];
}

export interface Verified {
  records: number;
  objects: number;
  /** What was noticed and costs no history, such as a write that a crash cut short. */
  notices: string[];
}

export interface Repaired {
  /** What was done, and what is still wrong, in sentences for people. */
  mended: string[];
  remaining: string[];
}

export interface Purged {
  /** Empty for a text. */
  path: string;
  /** How many captures held it, and how many messages, check results and knowledge revisions. */
  captures: number;
  messages: number;
  /** Whether it is still in the folder, and now stays out of captures until it is released. */
  protected: boolean;
  /** Those paths in the folder. */
  live: string[];
  /** Other paths at which captures hold the same contents or much of them, such as an earlier name. */
  copies: string[];
  /** What else may still hold it, in sentences for people. */
  remaining: string[];
}

export const storageOperations = {
  storage: operation({
    summary: "Show the size of the store and the paths that take the most room.",
    effect: "reads",
    params: { repack: z.boolean().describe("first pack everything as small as it goes").optional() },
    value: answers<Storage>(),
    cli: { verb: "storage" },
  }),
  verify: operation({
    summary: "Check every record, and every object that history needs.",
    effect: "reads",
    params: {},
    value: answers<Verified>(),
    cli: { verb: "verify" },
  }),
  repair: operation({
    summary: "Mend the store from its own intact parts, the folder and the git repository.",
    effect: "rewrites",
    params: {
      giveUp: z
        .boolean()
        .describe("list files that stay lost as left out, so that their captures open")
        .optional(),
    },
    value: answers<Repaired>(),
    cli: { verb: "repair" },
  }),
  purge: operation({
    summary: "Erase a file, a folder or a text from all of history, for good.",
    effect: "rewrites",
    params: {
      path: pathParam.optional(),
      text: z
        .string()
        .max(limits.secret)
        .describe("a text to erase from files, messages, labels and notes")
        .optional(),
      yes: z.boolean().describe("confirm it; this cannot be undone").optional(),
    },
    value: answers<Purged>(),
    cli: { verb: "purge", arguments: ["path"], input: "text" },
  }),
};
