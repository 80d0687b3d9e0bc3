import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ContextUse } from "../../server/protocol/conversation.ts";
import type { Attached } from "../../server/protocol/panels/chat.ts";
import { type ChatState, type SendWay, sendWay } from "../../server/protocol/panels/chat-state.ts";
import { runCommand } from "../page/bridge.ts";
import { Button, IconButton } from "../page/controls.tsx";
import { useSpareFocus } from "../page/use-spare-focus.ts";
import { Chip } from "./chip.tsx";
import { isComposing, isSendKey, mentionAt, useFittingHeight, withMention } from "./draft.ts";
import { ContextGauge } from "./context-gauge.tsx";
import { attachImages } from "./images.ts";
import { extension } from "./extension.ts";
import { Identity } from "./identity.tsx";
import { commandsFor, SuggestionList, useMentions, useSuggestions } from "./suggestions.tsx";
import type { Outbox } from "./use-outbox.ts";

interface ComposerProps {
  state: ChatState;
  outbox: Outbox;
  running: boolean;
  context: ContextUse | undefined;
}

const sendTitles: Record<SendWay, string> = {
  here: "Send",
  background: "Send in Background",
  goto: "Go Here and Send",
  fork: "Fork and Send",
};

/** The text box, with what goes along with the prompt and who will answer it. */
export function Composer({ state, outbox, running, context }: ComposerProps): VNode {
  const { draft, starting, setDraft } = outbox;
  const box = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState<number>();
  const mention = caret === undefined ? undefined : mentionAt(draft.text, caret);
  const commands =
    caret === undefined ? [] : commandsFor(draft.text, state.hosted?.commands ?? [], pickCommand);
  const suggestions = useSuggestions([...useMentions(mention?.query, pick), ...commands]);
  const way = sendWay(state.shown);

  useFittingHeight(box, draft.text);
  useSpareFocus(box, [state.shown?.thread.id, state.questions[0]?.id]);
  useEffect(() => extension.listen(({ type }) => type === "draft" && box.current?.focus()), []);

  function place(text: string, at: number): void {
    if (!box.current) return;
    box.current.value = text;
    box.current.focus();
    box.current.setSelectionRange(at, at);
    setCaret(at);
  }

  function pick(picked: Attached): void {
    if (!mention || caret === undefined) return;
    const { caret: at, ...next } = withMention(draft, mention.start, caret, picked);
    setDraft(next);
    place(next.text, at);
  }

  function pickCommand(text: string): void {
    setDraft({ ...draft, text });
    place(text, text.length);
  }

  function beginMention(): void {
    const at = box.current?.selectionEnd ?? draft.text.length;
    const head = draft.text.slice(0, at).replace(/\S$/, "$& ").concat("@");
    setDraft({ ...draft, text: head + draft.text.slice(at) });
    place(head + draft.text.slice(at), head.length);
  }

  function send(): void {
    if (state.hosted ?? state.model) outbox.send();
    else runCommand("setUpModel");
    box.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    if (suggestions.handleKey(event)) return event.preventDefault();
    if (/^(Escape|Arrow|Home|End)/.test(event.key)) setCaret(undefined);
    if (!isSendKey(event)) return;
    event.preventDefault();
    if (draft.text.trim() !== "") send();
  }

  const sending = { title: sendTitles[way], run: send, disabled: draft.text.trim() === "" };
  return (
    <div class="composer">
      <SuggestionList suggestions={suggestions} label={mention ? "Files to mention" : "Commands"} />
      <div class="text-box">
        <div class="buttons">
          {draft.attached.map((each) => (
            <Chip
              key={`${each.path}:${each.selected?.start}`}
              path={each.path}
              lines={each.selected}
              isPasted={each.image !== undefined}
              remove={() =>
                setDraft({ ...draft, attached: draft.attached.filter((other) => other !== each) })
              }
            />
          ))}
        </div>
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          aria-label="Prompt"
          aria-autocomplete="list"
          aria-activedescendant={suggestions.activeId}
          placeholder={running ? "Say what comes next" : "Ask for a change, @ for a file"}
          value={draft.text}
          onInput={({ currentTarget: { value, selectionEnd } }) => {
            setDraft({ ...draft, text: value });
            setCaret(selectionEnd);
          }}
          onKeyDown={onKeyDown}
          onPaste={(event) => attachImages(event, event.clipboardData, outbox.attach)}
          onPointerDown={() => setCaret(undefined)}
          onBlur={() => setCaret(undefined)}
        />
        <div class="tools">
          <IconButton icon="mention" title="Mention a File or the Selection" run={beginMention} />
          <Identity state={state} />
          <span class="spacer" />
          {context && <ContextGauge context={context} />}
          {running || starting ? (
            <IconButton
              icon="stop-circle"
              title="Stop"
              run={() => extension.act("stop", { thread: state.shown?.thread.id })}
            />
          ) : way === "here" ? (
            <IconButton icon="send" hint="Enter; Shift+Enter adds a line" {...sending} />
          ) : (
            <Button look="primary" {...sending} />
          )}
        </div>
      </div>
    </div>
  );
}
