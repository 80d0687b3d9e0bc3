import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { agentTitle, hostable } from "../../server/protocol/hosted-agents.ts";
import { type ChatState, PAGE_OF_TURNS, sendWay } from "../../server/protocol/panels/chat-state.ts";
import { count } from "../../server/protocol/phrases.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { Button, Icon, IconButton } from "../page/controls.tsx";
import { useFollowing } from "../page/use-following.ts";
import type { Draft } from "./draft.ts";
import { extension } from "./extension.ts";
import { PromptBubble } from "./prompt.tsx";
import { Turn } from "./turn.tsx";
import { switched, Versions } from "./turn-actions.tsx";
import type { Outbox } from "./use-outbox.ts";
import { Welcome } from "./welcome.tsx";

interface TranscriptProps {
  state: ChatState;
  turns: TurnView[];
  outbox: Outbox;
}

export function Transcript({ state, turns, outbox: { starting, queued, takeBack } }: TranscriptProps): VNode {
  const { shown } = state;
  const first = shown?.omitted ?? 0;
  const showEarlier = (): void => showFrom(Math.max(0, first - PAGE_OF_TURNS));
  const asked = useRef<number | undefined>(undefined);
  const { scroller, content, following, follow, letGo, onScroll } = useFollowing(
    first > 0 ? showEarlier : undefined,
  );

  useLayoutEffect(() => {
    asked.current &&= first;
  }, [first]);
  // At the end, old turns leave as new ones come. Further up, what is being read stays.
  useLayoutEffect(() => showFrom(following ? undefined : (asked.current ?? first)), [following]);
  useLayoutEffect(() => {
    if (starting ?? queued) follow();
  }, [starting, queued?.text]);

  useLayoutEffect(() => {
    if (switched.thread !== shown?.thread.id || switched.number === first + turns.length) return;
    switched.thread = undefined;
    letGo();
    content.current
      ?.querySelector(`[aria-label="Turn ${switched.number}"] footer`)
      ?.scrollIntoView({ block: "center" });
  }, []);

  function showFrom(turn: number | undefined): void {
    if (turn !== asked.current) extension.act("showFrom", { turn });
    asked.current = turn;
  }

  const thread = shown?.thread.id ?? "";
  const canRetry = sendWay(shown) === "here" || sendWay(shown) === "background";
  const isBusy = shown?.thread.running !== undefined && !shown.earlier;
  const last = turns.at(-1);
  // The turn can be heard of a moment before the answer that says it began.
  const pending = starting?.after === last?.id ? starting : undefined;
  return (
    <div class="transcript">
      <div
        ref={scroller}
        class={following ? "scroller following" : "scroller"}
        tabIndex={0}
        role="region"
        aria-label="Conversation"
        onScroll={onScroll}
        onClick={({ target }) => (target as Element).closest(".summary, .prompt > .link") && letGo()}
      >
        <div ref={content} class="turns">
          {first > 0 && (
            <div class="earlier">
              <Button look="link" title={`Show ${count(first, "earlier turn")}`} run={showEarlier} />
            </div>
          )}
          {turns.map((turn, index) => (
            <Turn
              key={turn.id}
              turn={turn}
              number={first + index + 1}
              thread={thread}
              canRetry={canRetry && turn === last}
              running={turn.live !== undefined || (isBusy && turn.thread === thread && !turn.outcome)}
            />
          ))}
          {shown?.outside?.observed && !hostable(shown.outside) && (
            <p class="aside">
              <Icon name="info" />
              <span>
                Going back or forking changes the files, but {agentTitle(shown.outside.name)}'s own
                conversation is not rewound. It is told at its next prompt that the files changed.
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
            <Unsent prompt={pending}>
              <Icon name="loading" />
              Starting…
            </Unsent>
          )}
          {queued && (
            <Unsent prompt={queued}>
              <Icon name="clock" />
              <span>Sent when this turn ends.</span>
              <Button look="link" title="Take Back" run={takeBack} />
            </Unsent>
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

function Unsent({ prompt, children }: { prompt: Draft; children: ComponentChildren }): VNode {
  const attachments = prompt.attached.map(({ path, selected }) => ({ path, lines: selected }));
  return (
    <div class="turn unsent">
      <PromptBubble text={prompt.text} attachments={attachments} />
      <div class="aside">{children}</div>
    </div>
  );
}
