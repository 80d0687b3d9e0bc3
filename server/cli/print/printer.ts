import type * as z from "zod";
import type { Responders, Workspace } from "../../client/library.ts";
import type { Operation } from "../../protocol/operation.ts";

/** How the answers of some rows of the table read for people. Every operation that has a verb has a printer. */
export type Printers<Rows extends Record<keyof Rows, Operation>> = {
  [Name in keyof Rows]?: Printer<Exclude<Rows[Name]["value"], undefined>, z.input<Rows[Name]["params"]>>;
};

/** An operation that says something while it runs has a watcher, which `--json` leaves out. */
export type Printer<Value, Params> = Print<Value, Params> | { watch(params: Params): Watcher<Value, Params> };

/** Text gets a final newline, and bytes go out as they are. Text from outside must pass through `plain` or `line`. */
export type Print<Value, Params> = (value: Value, params: Params) => string | Uint8Array;

export interface Watcher<Value, Params> {
  respond?: Responders;
  /** Called before the operation, to listen. */
  start?(workspace: Workspace): void;
  /** Called once the operation has answered, also with an error. */
  stop?(): void;
  print: Print<Value, Params>;
}
