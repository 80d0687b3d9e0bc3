import type { storageOperations } from "../../protocol/operations/storage.ts";
import { byteSize, count } from "../../protocol/phrases.ts";
import { section } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { columns, line, lines, plain, style } from "./style.ts";

export const storagePrinters: Printers<typeof storageOperations> = {
  storage: ({ store, bytes, parts, captures, largest }) =>
    lines(
      `${style.bold(byteSize(bytes))} for ${count(captures, "capture")}, in ${line(store)}`,
      columns(Object.entries(parts).map(([name, part]) => [`  ${byteSize(part).padStart(9)}`, name])),
      largest.length > 0 && "Largest paths, as stored:",
      columns(
        largest.map((use) => [
          `  ${byteSize(use.bytes).padStart(9)}`,
          style.dim(count(use.versions, "version")),
          line(use.path),
        ]),
      ),
    ),
  verify: ({ records, objects, notices }) =>
    lines(
      `The store is sound: ${count(records, "record")} and ${count(objects, "object")}.`,
      section("Noticed:", notices, line),
    ),
  repair: ({ mended, remaining }, { giveUp }) =>
    lines(
      section("Mended:", mended, line),
      section(style.red("Still damaged:"), remaining, line),
      remaining.length > 0 &&
        !giveUp &&
        "Put a lost file back in the folder and repair again, or add --give-up to do without it.",
    ) || "The store is sound. There was nothing to repair.",
  purge: ({ path, captures, messages, live, copies, remaining }) =>
    lines(
      `Erased ${path ? line(path) : "the text"} from ${count(captures, "capture")} and ${count(messages, "message")}.`,
      path
        ? live.length > 0 &&
            "It is still in the folder, and stays out of captures until you `forkpoint release` it."
        : section(
            style.yellow("These files still hold it, and stay out of captures while they do:"),
            live,
            line,
          ),
      section(style.yellow("All or much of it is still captured as:"), copies, line),
      ...remaining.map(plain),
    ),
};
