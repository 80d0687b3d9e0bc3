/** What clients and the host agree on, starting from the table of operations. */

import type * as z from "zod";
import type { Operation } from "./operation.ts";
import { agentOperations } from "./operations/agents.ts";
import { captureOperations } from "./operations/captures.ts";
import { gitOperations } from "./operations/git.ts";
import { knowledgeOperations } from "./operations/knowledge.ts";
import { navigationOperations } from "./operations/navigation.ts";
import { noteOperations } from "./operations/notes.ts";
import { reviewOperations } from "./operations/review.ts";
import { sandboxOperations } from "./operations/sandboxes.ts";
import { sharingOperations } from "./operations/sharing.ts";
import { storageOperations } from "./operations/storage.ts";
import { threadOperations } from "./operations/threads.ts";
import { turnOperations } from "./operations/turns.ts";

/** Every operation, by feature. `--help` and the reference keep this order. */
export const features = {
  Captures: captureOperations,
  Threads: threadOperations,
  "Going back": navigationOperations,
  Agent: turnOperations,
  Review: reviewOperations,
  Notes: noteOperations,
  "Side by side": sandboxOperations,
  Knowledge: knowledgeOperations,
  Git: gitOperations,
  Sharing: sharingOperations,
  "Other agents": agentOperations,
  Storage: storageOperations,
} satisfies Record<string, Record<string, Operation>>;

type Features = typeof features;
type Rows = { [F in keyof Features]: (rows: Features[F]) => void }[keyof Features] extends (
  rows: infer All,
) => void
  ? All
  : never;

/** The one table of operations. */
export const operations: Rows = Object.assign({}, ...Object.values(features));

export type OperationName = keyof Rows;

export const operationNames = Object.keys(operations) as OperationName[];

/** What a caller sends. */
export type Params<Name extends OperationName> = z.input<Rows[Name]["params"]>;

/** What a handler gets, with defaults filled in. */
export type Parsed<Name extends OperationName> = z.output<Rows[Name]["params"]>;

export type Value<Name extends OperationName> = Exclude<Rows[Name]["value"], undefined>;
