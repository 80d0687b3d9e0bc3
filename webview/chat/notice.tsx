import type { VNode } from "preact";
import type { ChatState } from "../../server/protocol/panels/chat-state.ts";
import { Button, IconButton } from "../page/controls.tsx";
import { extension } from "./extension.ts";

/** What the last move did, and the way back. */
export function Notice({ text, buttons }: NonNullable<ChatState["notice"]>): VNode {
  const close = (button?: number): void => extension.act("closeNotice", { button });
  return (
    <div class="callout notice" role="status">
      <div class="words">
        {text}
        <div class="buttons">
          {buttons.map((title, index) => (
            <Button key={title} look="link" title={title} run={() => close(index)} />
          ))}
        </div>
      </div>
      <IconButton icon="close" title="Dismiss" run={close} />
    </div>
  );
}
