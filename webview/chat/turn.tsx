import type { VNode } from "preact";
import { memo } from "preact/compat";
import { useEffect, useState } from "preact/hooks";
import { authorName } from "../../server/protocol/phrases.ts";
import type { Pause, TurnView } from "../../server/protocol/turn-view.ts";
import { Button, Icon } from "../page/controls.tsx";
import { ErrorBox } from "../page/error-box.tsx";
import { exactTime } from "../page/figures.ts";
import { extension } from "./extension.ts";
import { Answer, Item } from "./items.tsx";
import { PromptBubble, PromptEditor, promptEdits } from "./prompt.tsx";
import { Findings } from "./review.tsx";
import { TurnActions } from "./turn-actions.tsx";

interface TurnProps {
  turn: TurnView;
  number: number;
  /** The thread that it is seen from. */
  thread: string;
  canRetry: boolean;
  /** Also true of another agent's turn, which streams nothing. */
  running: boolean;
}

export const Turn = memo(function Turn({ turn, number, thread, canRetry, running }: TurnProps): VNode {
  const [editing, setEditing] = useState(promptEdits.has(turn.id));
  const stopEditing = (): void => {
    promptEdits.delete(turn.id);
    setEditing(false);
  };
  const { live, outcome, agent } = turn;
  const prompt = turn.retry ? (
    <p class="aside">
      <Icon name="debug-restart" />
      Tried again
    </p>
  ) : (
    turn.prompt !== "" && (
      <PromptBubble text={turn.prompt} attachments={turn.attachments} images={turn.images} />
    )
  );
  return (
    <article class="turn" aria-label={`Turn ${number}`} aria-busy={running}>
      {editing ? <PromptEditor turn={turn} thread={thread} close={stopEditing} /> : prompt}
      <div class="row speaker" title={exactTime(turn.time)}>
        <span class="clipped">{agent.type === "agent" ? authorName(agent) : "Agent"}</span>
        <span class="muted turn-number">Turn {number}</span>
        {outcome?.mixed && (
          <span
            class="tag"
            title="Another agent worked in the folder at the same time, so these changes may be partly its own."
          >
            <Icon name="warning" />
            mixed
          </span>
        )}
      </div>
      {turn.items.map((item) => (
        <Item key={item.id} item={item} thread={thread} />
      ))}
      {live && <Answer text={live.text} reasoning={live.reasoning} />}
      {running && <Activity turn={turn} />}
      <Ending turn={turn} retry={canRetry ? () => extension.act("retry", { thread }) : undefined} />
      {!running && <Findings turn={turn} thread={thread} />}
      {!running && <TurnActions turn={turn} number={number} thread={thread} edit={() => setEditing(true)} />}
    </article>
  );
});

function Activity({ turn }: { turn: TurnView }): VNode | null {
  const { pause, text, drafting } = turn.live ?? {};
  const toolRuns = turn.items.some((item) => item.kind === "tool" && item.status === "running");
  if (turn.live && !pause && !drafting && (toolRuns || text !== "")) return null;
  return (
    <p class="aside">
      <Icon name={pause?.type === "question" ? "shield" : "loading"} />
      {pause?.type === "retry" ? (
        <Countdown pause={pause} />
      ) : pause ? (
        activities[pause.type]
      ) : drafting ? (
        `Preparing ${drafting}…`
      ) : (
        "Working…"
      )}
    </p>
  );
}

const activities = {
  question: "Waiting for approval…",
  compacting: "Summarising the earlier conversation…",
};

function Countdown({ pause }: { pause: Extract<Pause, { type: "retry" }> }): VNode {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.ceil((pause.until - now) / 1000);
  return (
    <span>
      {pause.reason} Trying again{seconds > 0 && ` in ${seconds}s`} ({pause.attempt} of {pause.attempts}).
    </span>
  );
}

/** How a turn ended, unless it simply completed. */
function Ending({
  turn: { outcome, items, changed },
  retry,
}: {
  turn: TurnView;
  retry: (() => void) | undefined;
}): VNode | null {
  const isBlank = changed === 0 && items.every((item) => item.kind === "answer" && item.text.trim() === "");
  if (outcome?.status === "completed" && isBlank) return <p class="aside">The agent gave no answer.</p>;
  if (!outcome || outcome.status === "completed") return null;
  if (outcome.status === "failed" && outcome.error && retry) {
    return (
      <ErrorBox error={outcome.error}>
        <Button look="primary" title="Retry" run={retry} />
      </ErrorBox>
    );
  }
  const words = { cancelled: "Stopped.", interrupted: "Interrupted.", failed: "Failed." }[outcome.status];
  return (
    <p class="aside">
      <Icon name={outcome.status === "failed" ? "error" : "debug-stop"} />
      <span>
        {outcome.status === "failed"
          ? (outcome.error?.message ?? words)
          : `${words} What it did so far is captured.`}
      </span>
      {retry && <Button look="link" title="Continue" run={retry} />}
    </p>
  );
}
