import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type ChatState, type ShownThread, sendWay } from "../../server/protocol/panels/chat-state.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { memory } from "../page/bridge.ts";
import { report } from "../page/problems.ts";
import { type Draft, emptyDraft, merged } from "./draft.ts";
import { extension } from "./extension.ts";

/** The prompts that the store does not have yet. */
interface Unsent {
  /** In the text box. */
  draft: Draft;
  /** Sent, and its turn has not begun. `after` is the turn that was last then. */
  starting?: Draft & { after: string | undefined };
  /** Waits for a turn to end. Its thread is not known while that turn is starting, perhaps on a fork. */
  queued?: Draft & { thread?: string };
}

export interface Outbox extends Unsent {
  setDraft: (draft: Draft) => void;
  attach: (attached: Draft["attached"][number]) => void;
  send: () => void;
  /** Returns the queued prompt to the text box. */
  takeBack: () => void;
}

/** By the id of their root, since a prompt's paths and its thread mean nothing in another. */
type ByRoot = Record<string, Unsent>;

type Change = (now: Unsent) => Unsent;

const nothingUnsent: Unsent = { draft: emptyDraft };

/** Holds a prompt from its first letter until the store has it: through failures, hiding and reloads. */
export function useOutbox(state: ChatState | undefined, last: TurnView | undefined): Outbox {
  const { folder = "", shown } = state ?? {};
  const [unsent, update] = useUnsent(folder);
  const { draft, starting, queued } = unsent;
  const thread = shown?.thread.id;
  const running = isRunning(shown, last);
  const takeBack = (): void =>
    update((now) => ({ ...allInTheBox({ ...now, starting: undefined }), starting: now.starting }));

  // The page hears only of the root that it shows, so a prompt cannot wait in another.
  useEffect(() => takeBack, [folder]);
  useEffect(() => {
    if (!queued || starting) return;
    if ((queued.thread ?? thread) !== thread) takeBack();
    else if (running)
      update((now) =>
        now.queued && !now.queued.thread && thread ? { ...now, queued: { ...now.queued, thread } } : now,
      );
    else if (last?.outcome?.status === "completed") dispatch(queued);
    // After a failure or a stop, the person may want to say something else.
    else takeBack();
  }, [queued, starting, thread, running]);

  function dispatch({ text, attached }: Draft): void {
    update((now) => ({ draft: now.draft, starting: { text, attached, after: last?.id } }));
    const place = { way: sendWay(shown), folder, thread, capture: shown?.capture ?? undefined };
    void extension
      .ask("send", { text, attached, ...place })
      .catch(report)
      .then((began) => update((now) => (began ? { ...now, starting: undefined } : allInTheBox(now))));
  }

  function send(): void {
    const whole = merged(queued ?? emptyDraft, draft);
    const waits = starting !== undefined || running;
    update(() => ({ draft: emptyDraft, starting, queued: waits ? { ...queued, ...whole } : undefined }));
    if (!waits) dispatch(whole);
  }

  const attach: Outbox["attach"] = (each) =>
    update((now) => ({ ...now, draft: merged(now.draft, { text: "", attached: [each] }) }));
  return {
    ...unsent,
    takeBack,
    send,
    attach,
    setDraft: (next) => update((now) => ({ ...now, draft: next })),
  };
}

/** A root's unsent prompts. A change goes to that root, even once another is shown. */
function useUnsent(folder: string): [Unsent, (change: Change) => void] {
  const [unsent, setUnsent] = useState<ByRoot>(() => {
    const kept = Object.entries(memory.read<{ unsent: ByRoot }>().unsent ?? {});
    return Object.fromEntries(kept.map(([root, each]) => [root, allInTheBox(each)]));
  });
  const update = (root: string, change: Change): void =>
    setUnsent((all) => ({ ...all, [root]: change(all[root] ?? nothingUnsent) }));

  // Pasted images are too large to be written out at every key.
  useLayoutEffect(
    () => memory.write({ unsent: JSON.parse(JSON.stringify(unsent, withoutImages)) as ByRoot }),
    [unsent],
  );
  useLayoutEffect(
    () =>
      extension.listen((news) => {
        if (news.type === "draft") update(news.folder, (now) => ({ ...now, draft: merged(news, now.draft) }));
      }),
    [],
  );
  return [unsent[folder] ?? nothingUnsent, (change) => update(folder, change)];
}

export function isRunning(shown: ShownThread | undefined, last: TurnView | undefined): boolean {
  return last?.live !== undefined || (shown?.thread.running !== undefined && !shown.earlier);
}

function withoutImages(key: string, value: unknown): unknown {
  return key === "attached" ? (value as Draft["attached"]).filter(({ image }) => !image) : value;
}

function allInTheBox({ draft, starting, queued }: Unsent): Unsent {
  return {
    draft: [starting, queued].reduceRight<Draft>(
      (later, each) => (each ? merged(each, later) : later),
      draft,
    ),
  };
}
