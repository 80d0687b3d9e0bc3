import type { VNode } from "preact";
import type { ShownThread } from "../../server/protocol/panels/chat-state.ts";
import { joined, threadIconName, threadTitle } from "../../server/protocol/phrases.ts";
import { runCommand } from "../page/bridge.ts";
import { Button, Icon } from "../page/controls.tsx";
import { briefUsage, exactUsage } from "../page/figures.ts";
import { extension } from "./extension.ts";

interface HeaderProps {
  shown: ShownThread;
  folderName: string | undefined;
}

/** Which thread this is, what it has cost, and how it stands to the folder. */
export function Header({ shown, folderName }: HeaderProps): VNode {
  const { id, name, status, reason, settings, owner } = shown.thread;
  const { usage } = shown;
  return (
    <header class="thread">
      <div class="title">
        <h1 class="row" title={name}>
          <Icon name={threadIconName(shown.thread)} />
          <span class="clipped">{joined(folderName, threadTitle(shown.thread))}</span>
          {status !== "active" && <span class="tag">{status}</span>}
          {settings.stub && (
            <span class="tag" title="External operations are answered from the record.">
              stub
            </span>
          )}
        </h1>
        <span class="usage muted clipped" title={`The whole thread\n${exactUsage(usage)}`}>
          {briefUsage(usage)}
        </span>
      </div>
      {status === "abandoned" && (
        <div class="standing">
          <span class="reason" title={reason}>
            {reason ? `Dropped: ${reason}` : "Dropped, and kept whole."}
          </span>
          {!owner && <Button look="link" title="Reopen" run={() => runCommand("reopen", { thread: id })} />}
        </div>
      )}
      <Standing shown={shown} />
    </header>
  );
}

function Standing({
  shown: { thread, capture, earlier, away, selected },
}: {
  shown: ShownThread;
}): VNode | null {
  if (away) {
    const target = { thread: thread.id, capture: (earlier && capture) || undefined };
    const inBackground = thread.running === "scratch" && !earlier;
    return (
      <div class="standing">
        <span>
          {inBackground
            ? "Running in the background."
            : `Only looking: the folder is ${thread.current ? "at another capture" : "elsewhere"}.`}
        </span>
        {!inBackground && <Button look="link" title="Go Here" run={() => runCommand("goto", target)} />}
        {selected && <Button look="link" title="Back to Current" run={() => extension.act("follow", {})} />}
      </div>
    );
  }
  if (!earlier) return null;
  return (
    <div class="standing">
      <span>Visiting an earlier capture.</span>
      <Button look="link" title="Go to Latest" run={() => runCommand("goto", { thread: thread.id })} />
    </div>
  );
}
