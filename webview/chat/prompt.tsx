import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { common } from "../page/bridge.ts";
import { Button, Icon, IconButton } from "../page/controls.tsx";
import { report } from "../page/problems.ts";
import { extension } from "./extension.ts";
import { isSendKey, useFittingHeight } from "./text-box.ts";

type Attachment = TurnView["attachments"][number];

/** A longer prompt is folded, so that a pasted log does not bury its answer. */
const FOLD = { characters: 900, lines: 12 };

export function PromptBubble({ text, attachments }: { text: string; attachments: Attachment[] }): VNode {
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
      </div>
    </div>
  );
}

export function Chip({ path, lines, remove }: Attachment & { remove?: () => void }): VNode {
  const name = chipName({ path, lines });
  return (
    <span class="tag chip">
      <button
        type="button"
        class="row"
        title={path}
        onClick={() => common.act("openFile", { path, line: lines?.start })}
      >
        <Icon name={lines ? "selection" : "file"} />
        <span class="clipped">{name}</span>
      </button>
      {remove && <IconButton icon="close" title={`Remove ${name}`} run={remove} />}
    </span>
  );
}

export function chipName({ path, lines }: Attachment): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (!lines) return name;
  return lines.start === lines.end ? `${name}:${lines.start}` : `${name}:${lines.start}-${lines.end}`;
}

interface PromptEditorProps {
  turn: TurnView;
  thread: string;
  close: () => void;
}

/** Edit and resend. It stays open, with its text, until the new turn has begun. */
export function PromptEditor({ turn, thread, close }: PromptEditorProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(turn.prompt);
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
      .ask("edit", { thread, turn: turn.id, text, ...scope })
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
