/** What is kept about a fetched thread, so that lists, searches and landing need not open it. */
import type { SharedThread } from "../../sharing/format.ts";
import { describeThread } from "../../workspace/describe.ts";
import { openLine, type Whose } from "../../workspace/elsewhere/line.ts";
import type { Digest, ForeignThread } from "../../workspace/elsewhere/source.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { termsOfRecord } from "../knowledge/record-entries.ts";
import { additionsOf, isWork, tellingLines } from "../notes/added-lines.ts";

const MARKS = 300;
const MARK_CHARACTERS = 300;

export async function digestOf(
  local: Workspace,
  shared: SharedThread,
  whose: Whose,
): Promise<Pick<ForeignThread, "info" | "digest" | "notes">> {
  const { workspace, thread } = openLine(local, local.elsewhere.fetched.objects, shared, whose, shared.name);
  const { captures } = workspace.history;
  const marks: Digest["marks"] = [];
  for (const capture of captures.filter(isWork).reverse()) {
    if (marks.length >= MARKS) break;
    for (const addition of await additionsOf(workspace, capture)) {
      const short = tellingLines(addition, Infinity).filter(({ text }) => text.length <= MARK_CHARACTERS);
      for (const { text } of short.slice(0, 2)) marks.push([addition.path, text]);
    }
  }
  return {
    info: { ...describeThread(workspace, thread), owner: whose.owner },
    digest: { marks, terms: ` ${[...(await termsOfRecord(workspace))].join(" ")} ` },
    notes: captures.flatMap(({ notes = [] }) => notes.map(({ revision }) => revision)),
  };
}
