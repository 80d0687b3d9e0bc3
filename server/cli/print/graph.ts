import type { Graph } from "../../protocol/operations/captures.ts";
import { captureTitle } from "../../protocol/phrases.ts";
import type { ThreadInfo } from "../../protocol/views.ts";
import { id, threadName } from "./phrases.ts";
import { line, style } from "./style.ts";

/** Every capture, latest first, with a lane for each line of work. `@` is where the folder is. */
export function drawGraph({ captures, threads, position }: Graph): string {
  const tips = new Map<string | null, ThreadInfo[]>();
  for (const thread of threads) tips.set(thread.tip, [...(tips.get(thread.tip) ?? []), thread]);
  // Each lane waits for the capture that it leads down to.
  const lanes: (string | null)[] = [];
  const rows: string[] = [];
  for (const capture of captures.toReversed()) {
    const arriving = lanes.flatMap((awaited, lane) => (awaited === capture.id ? [lane] : []));
    const lane = arriving[0] ?? freeLane(lanes);
    if (arriving.length > 1) rows.push(style.dim(joinRow(lanes, arriving)));
    for (const ended of arriving) lanes[ended] = null;
    lanes[lane] = capture.id;
    while (lanes.at(-1) === null) lanes.pop();
    const node = capture.id === position ? style.green("@") : "○";
    const drawn = lanes.map((awaited, at) => (at === lane ? node : awaited ? style.dim("│") : " ")).join(" ");
    const names = (tips.get(capture.id) ?? []).map(tipLabel);
    rows.push([drawn, id(capture.id), ...names, line(captureTitle(capture), 72)].join(" "));
    lanes[lane] = capture.parent;
  }
  return rows.join("\n");
}

function freeLane(lanes: (string | null)[]): number {
  const free = lanes.indexOf(null);
  return free < 0 ? lanes.length : free;
}

function joinRow(lanes: (string | null)[], arriving: number[]): string {
  const [first = 0] = arriving;
  const last = arriving.at(-1) ?? 0;
  const cells = lanes.map((awaited, lane) => {
    if (lane === first) return "├─";
    if (lane === last) return "╯ ";
    if (lane < first || lane > last) return awaited ? "│ " : "  ";
    if (arriving.includes(lane)) return "┴─";
    return awaited ? "│─" : "──";
  });
  return cells.join("").trimEnd();
}

function tipLabel({ name, status }: ThreadInfo): string {
  return status === "active" ? `[${threadName(name)}]` : `[${threadName(name)}, ${status}]`;
}
