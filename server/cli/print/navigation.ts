import type { GotoPreview, navigationOperations } from "../../protocol/operations/navigation.ts";
import { count, operationTitle } from "../../protocol/phrases.ts";
import { arrivalLines, changeLine, id, section, skipLine, threadName, when } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { columns, line, lines, style } from "./style.ts";

export const navigationPrinters: Printers<typeof navigationOperations> = {
  goto: arrivalLines,
  previewGoto: printPreview,
  restore: arrivalLines,
  revert: arrivalLines,
  undo: (undone) => lines(`Undid: ${line(undone.summary)}`, arrivalLines(undone)),
  redo: (redone) => lines(`Redid: ${line(redone.summary)}`, arrivalLines(redone)),
  operationLog: (entries) =>
    columns(entries.map((entry) => [style.dim(when(entry.time)), line(operationTitle(entry))])) ||
    "Nothing has been done yet.",
};

function printPreview({ thread, capture, visiting, pending, changes, kept }: GotoPreview): string {
  return lines(
    `A goto would ${visiting ? `visit ${id(capture)} from` : "go to"} ${threadName(thread)}.`,
    section("Captured first:", pending, changeLine),
    section(`Would change ${count(changes.length, "file")}:`, changes, changeLine) || "No file would change.",
    section("Left alone:", kept, skipLine),
  );
}
