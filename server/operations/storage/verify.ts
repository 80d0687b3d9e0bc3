import { Failure } from "../../protocol/errors.ts";
import type { Verified } from "../../protocol/operations/storage.ts";
import type { Context } from "../../workspace/context.ts";
import { abridge, faultsOf, survey } from "./survey.ts";

export async function verify({ workspace, signal }: Context): Promise<Verified> {
  const found = await workspace.packer.withoutPacking(() => survey(workspace, signal));
  const faults = faultsOf(found);
  const notices = workspace.store.damage.filter((notice) => !faults.includes(notice));
  if (faults.length === 0) return { records: found.records, objects: found.inspection.count, notices };
  throw new Failure(
    "store_damaged",
    ["The store is damaged.", ...abridge([...faults, ...notices])].join("\n"),
    "The rest of history still works. Run `forkpoint repair` to mend what can be mended.",
  );
}
