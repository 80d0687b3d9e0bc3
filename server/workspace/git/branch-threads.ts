import type { CaptureRecord, ThreadRecord } from "../../protocol/records.ts";
import { chooseName, freshThread } from "../records.ts";
import type { Workspace } from "../workspace.ts";

/** Where the folder goes on after a switch. */
export interface Continuation {
  thread: string;
  from: CaptureRecord;
  /** The thread's record, when it is new. */
  made?: ThreadRecord;
}

/** In the thread that the folder was on when it last left this branch, or else in a new one. */
export function continuationOn(workspace: Workspace, branch: string, present: CaptureRecord): Continuation {
  const known = lastPlaceOn(workspace, branch);
  if (known) return known;
  const { history } = workspace;
  const name = chooseName(history, history.threadNamed(branch) ? undefined : branch, branch);
  const made = freshThread(present, { name, author: { type: "git" }, settings: {} });
  return { thread: made.id, from: present, made };
}

function lastPlaceOn({ history, turns }: Workspace, branch: string): Continuation | undefined {
  const { heads } = history.journal;
  // If the folder has been on the branch since, that leaving is out of date.
  const leaving = heads.findLast((head) => head.left?.branch === branch || head.branch === branch);
  const thread = history.thread(leaving?.left?.branch === branch ? leaving.left.thread : undefined);
  const tip = history.capture(thread?.tip);
  if (!leaving || !thread || !tip || thread === history.current) return undefined;
  const wentElsewhere = history.precedes(leaving, tip) && tip.git?.branch !== branch;
  if (wentElsewhere || thread.status === "abandoned" || turns.onThread(thread.id)) return undefined;
  // Turns that ran in the background since then are not in the files that git brings back.
  let tipThen: CaptureRecord | undefined = tip;
  while (tipThen && !history.precedes(tipThen, leaving)) tipThen = history.captureBefore(tipThen);
  return { thread: thread.id, from: history.capture(leaving.left?.capture) ?? tipThen ?? tip };
}
