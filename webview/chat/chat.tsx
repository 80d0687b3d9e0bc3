/** The chat page: a thread's turns, and the box for the next prompt. */

import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { ChatState } from "../../server/protocol/panels/chat-state.ts";
import { contextAfter, type TurnView } from "../../server/protocol/turn-view.ts";
import { ErrorBox, NextStepTitles } from "../page/error-box.tsx";
import { useReported } from "../page/problems.ts";
import { Composer } from "./composer.tsx";
import { Header } from "./header.tsx";
import { attachImages } from "./images.ts";
import { Notice } from "./notice.tsx";
import { QuestionCard } from "./question.tsx";
import { PendingFiles } from "./review.tsx";
import { Transcript } from "./transcript.tsx";
import { useChat } from "./use-chat.ts";
import { isRunning, useOutbox } from "./use-outbox.ts";
import { ModelOffer, NoFolder } from "./welcome.tsx";

export function Chat(): VNode | null {
  const { state, turns } = useChat();
  const outbox = useOutbox(state, turns.at(-1));
  const [reported, dismiss] = useReported();
  useEffect(dismiss, [state?.folder]);
  // They never change, and a new object would draw every error again.
  const nextSteps = useMemo(() => state?.nextSteps ?? {}, [state === undefined]);
  if (!state) return null;
  if (state.workspace !== "open") return <NoFolder workspace={state.workspace} />;

  const { shown, questions, problem } = state;
  const [question] = questions;
  const send = (): void => {
    dismiss();
    outbox.send();
  };
  return (
    <NextStepTitles value={nextSteps}>
      <main
        class="chat"
        onDragOver={(event) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
        onDrop={(event) => attachImages(event, event.dataTransfer, outbox.attach)}
      >
        {shown && <Header shown={shown} folderName={state.folderName} />}
        <Transcript
          key={`${shown?.thread.id} ${shown?.earlier && shown.capture}`}
          state={state}
          turns={turns}
          outbox={outbox}
        />
        <div class="dock">
          {state.notice && <Notice {...state.notice} />}
          {problem && <ErrorBox error={problem} />}
          {reported && <ErrorBox error={reported} dismiss={dismiss} />}
          {question && <QuestionCard key={question.id} question={question} others={questions.length - 1} />}
          {!state.model && !state.hosted && turns.length > 0 && <ModelOffer />}
        </div>
        <PendingFiles files={state.pending} />
        <Composer
          state={state}
          outbox={{ ...outbox, send }}
          running={isRunning(shown, turns.at(-1))}
          context={state.hosted ? undefined : contextAfter(turns)}
        />
        <div class="unseen" role="status">
          {announcement(state, turns.at(-1))}
        </div>
      </main>
    </NextStepTitles>
  );
}

/** A screen reader hears when a turn begins, asks and ends, and not every streamed word. */
function announcement({ questions: [question] }: ChatState, last: TurnView | undefined): string {
  if (question) return question.title;
  if (last?.live) return "The agent is working.";
  return last?.outcome ? `Last turn: ${last.outcome.status}.` : "";
}
