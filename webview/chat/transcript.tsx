import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type ChatState, sendWay } from "../../server/protocol/panels/chat-state.ts";
import { count } from "../../server/protocol/phrases.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { Button, Icon, IconButton } from "../page/controls.tsx";
import { PromptBubble } from "./prompt.tsx";
import { Turn } from "./turn.tsx";
import { Versions } from "./turn-actions.tsx";
import { useFollowing } from "./use-following.ts";
import type { Outbox } from "./use-outbox.ts";
import { Welcome } from "./welcome.tsx";

/** Turns are drawn this many at a time from the end, so a long chat costs what a short one does. */
const PAGE = 20;

interface TranscriptProps {
  state: ChatState;
  turns: TurnView[];
  outbox: Outbox;
}

export function Transcript({ state, turns, outbox: { outgoing, takeBack } }: TranscriptProps): VNode {
  const { shown } = state;
  const lastPage = Math.max(0, turns.length - PAGE);
  const [drawnFrom, setDrawnFrom] = useState(lastPage);
  const first = Math.min(drawnFrom, lastPage);
  const showEarlier = (): void => setDrawnFrom(Math.max(0, first - PAGE));
  const { scroller, content, following, follow, onScroll } = useFollowing(showEarlier);

  useLayoutEffect(() => {
    if (outgoing) follow();
  }, [outgoing]);
  useLayoutEffect(follow, [shown?.earlier && shown.capture]);

  const thread = shown?.thread.id ?? "";
  const canRetry = sendWay(shown) === "here" || sendWay(shown) === "background";
  const last = turns.at(-1);
  // The turn can be heard of a moment before the answer that says it began.
  const pending = outgoing && (outgoing.waitsOn ?? !last?.live) ? outgoing : undefined;
  return (
    <div class="transcript">
      <div
        ref={scroller}
        class="scroller"
        tabIndex={0}
        role="region"
        aria-label="Conversation"
        onScroll={onScroll}
      >
        <div ref={content} class="turns">
          {first > 0 && (
            <div class="earlier">
              <Button look="link" title={`Show ${count(first, "earlier turn")}`} run={showEarlier} />
            </div>
          )}
          {turns.slice(first).map((turn, index) => (
            <Turn
              key={turn.id}
              turn={turn}
              number={first + index + 1}
              thread={thread}
              canRetry={canRetry && turn === last}
            />
          ))}
          {shown?.otherAgent && (
            <p class="aside">
              <Icon name="info" />
              <span>
                Going back or forking changes the files, but {shown.otherAgent}'s own conversation is not
                rewound. It is told at its next prompt that the files changed.
              </span>
            </p>
          )}
          {shown?.rewound && !pending && !last?.live && (
            <div class="aside">
              <Icon name="history" />
              <span class="spacer">Rewound. What came next is kept.</span>
              <Versions alternatives={shown.rewound} />
            </div>
          )}
          {pending && (
            <div class="turn outgoing">
              <PromptBubble
                text={pending.text}
                attachments={pending.attached.map(({ path, selected }) => ({ path, lines: selected }))}
              />
              <div class="aside">
                <Icon name={pending.waitsOn ? "clock" : "loading"} />
                <span>{pending.waitsOn ? "Sent when this turn ends." : "Starting…"}</span>
                {pending.waitsOn && <Button look="link" title="Take Back" run={takeBack} />}
              </div>
            </div>
          )}
          {turns.length === 0 && !pending && !shown?.rewound && !state.problem && <Welcome state={state} />}
        </div>
      </div>
      {!following && (
        <div class="to-end">
          <IconButton icon="arrow-down" title="Scroll to the End" run={follow} />
        </div>
      )}
    </div>
  );
}
