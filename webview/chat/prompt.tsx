import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { hostable } from "../../server/protocol/hosted-agents.ts";
import { count } from "../../server/protocol/phrases.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { Button } from "../page/controls.tsx";
import { report } from "../page/problems.ts";
import { type Attachment, Chip } from "./chip.tsx";
import { isSendKey, useFittingHeight } from "./draft.ts";
import { extension } from "./extension.ts";

/** A longer prompt is folded, so that a pasted log does not bury its answer. */
const FOLD = { characters: 900, lines: 12 };

export function PromptBubble({
  text,
  attachments,
  images,
}: {
  text: string;
  attachments: Attachment[];
  images?: number;
}): VNode {
  const [whole, setWhole] = useState(false);
  const start = text.slice(0, FOLD.characters).split("\n", FOLD.lines).join("\n");
  const isLong = start.length < text.trimEnd().length;
  return (
    <div class="prompt">
      <p class="verbatim" dir="auto">
        {isLong && !whole ? `${start}…` : text}
      </p>
      {isLong && <Button look="link" title={whole ? "Show Less" : "Show All"} run={() => setWhole(!whole)} />}
      <div class="buttons">
        {attachments.map((attachment, index) => (
          <Chip key={index} {...attachment} />
        ))}
        {images && <span class="tag">{count(images, "image")}</span>}
      </div>
    </div>
  );
}

/** By turn: what is typed in its open editor, which outlasts a look at another thread. */
export const promptEdits = new Map<string, string>();

interface PromptEditorProps {
  turn: TurnView;
  thread: string;
  close: () => void;
}

/** Edit and resend. It stays open, with its text, until the new turn has begun. */
export function PromptEditor({ turn, thread, close }: PromptEditorProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(promptEdits.get(turn.id) ?? turn.prompt);
  useLayoutEffect(() => void promptEdits.set(turn.id, text), [text]);
  const [sending, setSending] = useState(false);
  const disabled = sending || text.trim() === "";

  useFittingHeight(box, text);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(text.length, text.length);
  }, []);

  function send(scope: { chatOnly?: true }): void {
    if (disabled) return;
    setSending(true);
    extension
      .ask("edit", { thread, turn: turn.id, agent: hostable(turn.outside), text, ...scope })
      .then((began) => began && close(), report)
      .finally(() => setSending(false));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape" && !event.isComposing) close();
    if (!isSendKey(event)) return;
    event.preventDefault();
    send({});
  }

  return (
    <div class="text-box">
      <textarea
        ref={box}
        rows={1}
        dir="auto"
        aria-label="Edited prompt"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="buttons">
        <Button
          look="primary"
          title="Resend"
          hint="Take the files and the chat back to before this turn, and send"
          disabled={disabled}
          run={() => send({})}
        />
        <Button
          title="Chat Only"
          hint="Keep today's files, and send"
          disabled={disabled}
          run={() => send({ chatOnly: true })}
        />
        <Button title="Cancel" run={close} />
      </div>
    </div>
  );
}
