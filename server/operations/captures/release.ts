import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation } from "../../workspace/records.ts";

export function release({ workspace }: Context, { path }: Parsed<"release">): Promise<Value<"release">> {
  return workspace.lock(async (folder) => {
    const named = new Set([path]);
    const released = [...workspace.history.journal.protectedPaths].filter((held) => isCoveredBy(named, held));
    if (released.length === 0) {
      throw new Failure(
        "not_found",
        `"${path}" is not protected.`,
        "`forkpoint status` lists the paths that are.",
      );
    }
    await folder.record(() => [
      { type: "protection", add: [], remove: released },
      newOperation("release", `release ${path}`, null),
    ]);
    return { released };
  });
}
