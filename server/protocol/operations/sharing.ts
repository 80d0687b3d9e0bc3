import * as z from "zod";
import { limits } from "../limits.ts";
import { answers, operation } from "../operation.ts";
import { threadParam } from "../params.ts";

const remoteParam = z
  .string()
  .max(limits.path)
  .regex(/^[^-\p{Cc}]\P{Cc}*$/u, "A remote is a name, an address or a path")
  .describe("a git remote's name or address; by default origin, or the only one")
  .optional();

export const sharingOperations = {
  share: operation({
    summary: "Push a thread's history to a git remote, where whoever can read it can fetch it.",
    effect: "adds",
    params: {
      thread: threadParam,
      remote: remoteParam,
      yes: z.boolean().describe("send it; without this, say what would leave").optional(),
      head: z.string().describe("that of a preview: refuse if the thread has changed since").optional(),
    },
    value: answers<Shared>(),
    cli: { verb: "share", arguments: ["thread"], flags: { head: null } },
  }),
  previewShare: operation({
    summary: "List all that sharing a thread would send, with likely secrets. It sends nothing.",
    effect: "adds",
    params: { thread: threadParam, remote: remoteParam },
    value: answers<SharePreview>(),
  }),
  unshare: operation({
    summary: "Withdraw a thread from a remote. Whoever has forked it keeps their copy.",
    effect: "adds",
    params: { thread: threadParam, remote: remoteParam },
    value: answers<Shared>(),
    cli: { verb: "unshare", arguments: ["thread"] },
  }),
  fetch: operation({
    summary: "Get the threads that were shared on a git remote.",
    effect: "adds",
    params: { remote: remoteParam },
    value: answers<Fetched>(),
    cli: { verb: "fetch" },
  }),
  owners: operation({
    summary: "List the teammates and worktrees whose threads can be read here.",
    effect: "reads",
    params: {},
    value: answers<Owner[]>(),
  }),
};

export interface Shared {
  thread: string;
  remote: string;
  /** False if the remote had it just so already. */
  changed: boolean;
}

export interface SharePreview {
  thread: string;
  /** Its last event. */
  head: string;
  /** Its name, and its address without any password. */
  remote: string;
  /** The name that it shows under. */
  owner: string;
  turns: { prompt: string; inherited: boolean }[];
  answers: number;
  /** The results of tools and of checks, command output among them. */
  outputs: number;
  notes: number;
  /** How many files it starts from. All of them leave. */
  files: number;
  /** The files that leave in a version which the repository's HEAD lacks. */
  uncommitted: string[];
  /** Before compression. */
  bytes: number;
  secrets: { place: string; kind: string }[];
}

export interface Fetched {
  remote: string;
  /** Those that are new or changed. */
  threads: { id: string; name: string }[];
  withdrawn: number;
  refused: { owner: string; reason: string }[];
}

export interface Owner {
  name: string;
  threads: number;
  /** When the latest of them changed. */
  updated: number;
  fetched: boolean;
}
