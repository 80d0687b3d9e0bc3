import { lstatSync, readlinkSync, unlinkSync } from "node:fs";
import {
  holdForNotes,
  preserve,
  refuseIfChangedMeanwhile,
  refuseIfChangedSinceRead,
  requireChangeable,
} from "./files/changing.ts";
import { pathParameter, placeToDelete } from "./files/paths.ts";
import { readBytes } from "./files/reading.ts";
import { defineTool, ToolError } from "./tool.ts";

export const deleteFile = defineTool({
  name: "delete_file",
  description: "Delete one file. Given a symbolic link, it deletes the link and leaves what that points to.",
  parameters: { path: pathParameter },
  async run({ path }, context) {
    const place = await placeToDelete(context.sandbox, path);
    await requireChangeable(context, place, "Delete");
    if (lstatSync(place.absolute, { throwIfNoEntry: false })?.isSymbolicLink()) {
      await preserve(context, place, readlinkSync(place.absolute, "buffer"));
    } else {
      const present = await readBytes(place);
      if (!present) throw new ToolError("failed", `${place.path} does not exist.`);
      await refuseIfChangedSinceRead(context, place, present);
      await holdForNotes(context, place);
      await preserve(context, place, present);
      refuseIfChangedMeanwhile(place, present);
    }
    unlinkSync(place.absolute);
    return { output: `Deleted ${place.path}.`, files: [{ path: place.path, version: null }] };
  },
});
