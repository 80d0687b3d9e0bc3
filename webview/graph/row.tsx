import type { VNode } from "preact";
import { memo } from "preact/compat";
import {
  authorName,
  captureIconName,
  captureTitle,
  count,
  joined,
  oneLine,
  threadIconName,
  threadTitle,
} from "../../server/protocol/phrases.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { Icon } from "../page/controls.tsx";
import type { LaneRow, Lanes } from "./lanes.ts";
import type { Row } from "./rows.ts";

export const ROW_HEIGHT = 24;
const LANE_WIDTH = 14;
/** Titles line up beside this many lanes. A row that has more makes room for itself. */
const ALIGNED_LANES = 8;
const NAMED_TIPS = 3;

interface CaptureRowProps {
  row: Row;
  /** From the top. */
  place: number;
  total: number;
  lanes: Lanes;
  tones: Map<string, string>;
  isHere: boolean;
  isPicked: boolean;
  /** How long ago it was made. */
  age: string;
}

export const CaptureRow = memo(function CaptureRow(props: CaptureRowProps): VNode {
  const { row, place, total, lanes, tones, isHere, isPicked, age } = props;
  const { capture, thread, tips } = row;
  const title = oneLine(captureTitle(capture), 200);
  const author = authorName(capture.author);
  const files = capture.changed > 0 && count(capture.changed, "file");
  const name = joined(
    title,
    thread ? `on ${threadTitle(thread)}` : "on no thread",
    ...tips.map((tip) => `tip of ${threadTitle(tip)} (${tip.running ? "running" : tip.status})`),
    isHere && "the folder is here",
    author,
    files,
    age,
  );
  const named = tips.toSorted((a, b) => Number(b.current) - Number(a.current));
  const unnamed = named.splice(NAMED_TIPS);
  return (
    <div
      id={`capture-${capture.id}`}
      class={`capture${isHere ? " here" : ""}${row.isLeftBehind || capture.kind === "step" ? " minor" : ""}`}
      role="option"
      aria-label={name}
      aria-selected={isPicked}
      aria-posinset={place + 1}
      aria-setsize={total}
      style={{ top: `${place * ROW_HEIGHT}px` }}
    >
      <Strokes drawn={lanes.row(total - 1 - place)} least={Math.min(lanes.count, ALIGNED_LANES)} {...props} />
      <span class="row subject">
        <Icon name={captureIconName(capture)} />
        <span class="clipped title" title={title}>
          {title}
        </span>
        {capture.outcome?.mixed && <span class="tag">mixed</span>}
        {named.map((tip) => (
          <Tip key={tip.id} thread={tip} beside={title} tone={tones.get(tip.id)} />
        ))}
        {unnamed.length > 0 && (
          <span class="tag" title={unnamed.map(threadTitle).join("\n")}>
            +{unnamed.length}
          </span>
        )}
        {isHere && !tips.some(({ current }) => current) && <span class="tag">visiting</span>}
      </span>
      <span class="clipped column thread-name">{thread && threadTitle(thread)}</span>
      <span class="clipped column author" title={author}>
        {author}
      </span>
      <span class="column files">{files}</span>
      <span class="column age">{age}</span>
    </div>
  );
});

/** A title that only repeats the prompt beside it gives way to the name. */
function Tip({
  thread,
  beside,
  tone = "",
}: {
  thread: ThreadInfo;
  beside: string;
  tone: string | undefined;
}): VNode {
  const { name, current, running, status, reason } = thread;
  return (
    <span
      class={`tag tip ${tone}${current ? " current" : ""}`}
      title={joined(name, current && "current", running && "running", status, reason)}
    >
      <Icon name={running ? "loading" : threadIconName(thread)} />
      <span class="clipped">
        {oneLine(threadTitle(thread) === oneLine(beside, 60) ? name : threadTitle(thread), 28)}
      </span>
    </span>
  );
}

function Strokes({
  drawn,
  least,
  row,
  tones,
  isHere,
}: CaptureRowProps & { drawn: LaneRow; least: number }): VNode {
  const { lane, hasParent, leaving, passing } = drawn;
  const x = (of: number): number => (of + 1) * LANE_WIDTH;
  const y = ROW_HEIGHT / 2;
  const toneOf = (line: string): string => tones.get(line) ?? "faded";
  const width =
    x(Math.max(least - 1, lane, leaving.at(-1)?.lane ?? 0, passing.at(-1)?.lane ?? 0)) + LANE_WIDTH / 2;
  const upFromNode = (to: number): string => {
    if (to === lane) return `M${x(lane)} ${y}V0`;
    return `M${x(lane)} ${y}H${x(to) - Math.sign(to - lane) * 8}Q${x(to)} ${y} ${x(to)} ${y - 8}V0`;
  };
  const isForkPoint = leaving.some((stroke) => stroke.lane !== lane);
  const radius = row.capture.kind === "step" ? 2.5 : 4;
  return (
    <svg class="strokes" width={width} height={ROW_HEIGHT} aria-hidden="true">
      {passing.map((stroke) => (
        <path key={stroke.lane} class={toneOf(stroke.line)} d={`M${x(stroke.lane)} 0V${ROW_HEIGHT}`} />
      ))}
      {leaving.toReversed().map((stroke) => (
        <path key={stroke.lane} class={toneOf(stroke.line)} d={upFromNode(stroke.lane)} />
      ))}
      <g class={toneOf(row.line)}>
        {hasParent && <path d={`M${x(lane)} ${y}V${ROW_HEIGHT}`} />}
        {(isHere || isForkPoint) && <circle class="ring" cx={x(lane)} cy={y} r={isHere ? 6 : 4} />}
        {(isHere || !isForkPoint) && <circle cx={x(lane)} cy={y} r={isHere ? 3 : radius} />}
      </g>
    </svg>
  );
}
