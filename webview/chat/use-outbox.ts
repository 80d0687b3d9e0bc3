import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type ShownThread, sendWay } from "../../server/protocol/panels/chat-state.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { memory } from "../page/bridge.ts";
import { report } from "../page/problems.ts";
import { type Draft, emptyDraft, merged } from "./draft.ts";
import { extension } from "./extension.ts";

/** A prompt that has left the text box, and whose turn has not begun. */
export interface Outgoing extends Draft {
  /** The thread whose running turn it waits for. */
  waitsOn?: string;
}

export interface Outbox {
  draft: Draft;
  outgoing: Outgoing | undefined;
  setDraft(draft: Draft): void;
  send(): void;
  /** Returns the outgoing prompt to the text box. */
  takeBack(): void;
}

type Kept = Pick<Outbox, "draft" | "outgoing">;

/** Holds a prompt from its first letter until the store has it: through failures, hiding and reloads. */
export function useOutbox(shown: ShownThread | undefined, last: TurnView | undefined): Outbox {
  const [kept, setKept] = useState<Kept>(() =>
    takenBack({ draft: emptyDraft, outgoing: undefined, ...memory.read<Kept>() }),
  );
  const { draft, outgoing } = kept;
  const takeBack = (): void => setKept(takenBack);
  const running = isRunning(shown, last);

  useLayoutEffect(() => memory.write(kept), [kept]);
  useLayoutEffect(
    () =>
      extension.listen((update) => {
        if (update.type === "draft") setKept((now) => ({ ...now, draft: merged(update, now.draft) }));
      }),
    [],
  );
  useEffect(() => {
    if (outgoing?.waitsOn === undefined) return;
    if (outgoing.waitsOn !== shown?.thread.id) return takeBack();
    if (running) return;
    // After a failure or a stop, the person may want to say something else.
    if (last?.outcome?.status === "completed") dispatch(outgoing);
    else takeBack();
  }, [outgoing, shown?.thread.id, running]);

  function dispatch({ text, attached }: Draft): void {
    setKept((now) => ({ ...now, outgoing: { text, attached } }));
    const place = { way: sendWay(shown), thread: shown?.thread.id, capture: shown?.capture ?? undefined };
    extension.ask("send", { text, attached, ...place }).then(
      (began) => (began ? setKept((now) => ({ ...now, outgoing: undefined })) : takeBack()),
      (error: unknown) => {
        takeBack();
        report(error);
      },
    );
  }

  function send(): void {
    if (draft.text.trim() === "" || (outgoing && !outgoing.waitsOn)) return;
    const whole = outgoing ? merged(outgoing, draft) : draft;
    setKept({ draft: emptyDraft, outgoing: { ...whole, waitsOn: running ? shown?.thread.id : undefined } });
    if (!running) dispatch(whole);
  }

  return { draft, outgoing, takeBack, send, setDraft: (next) => setKept((now) => ({ ...now, draft: next })) };
}

export function isRunning(shown: ShownThread | undefined, last: TurnView | undefined): boolean {
  return last?.live !== undefined || (shown?.thread.running !== undefined && !shown.earlier);
}

function takenBack({ draft, outgoing }: Kept): Kept {
  return { draft: outgoing ? merged(outgoing, draft) : draft, outgoing: undefined };
}
