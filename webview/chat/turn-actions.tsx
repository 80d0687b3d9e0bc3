import type { VNode } from "preact";
import { hostable } from "../../server/protocol/hosted-agents.ts";
import { count, joined } from "../../server/protocol/phrases.ts";
import type { Alternatives, TurnView } from "../../server/protocol/turn-view.ts";
import { common, runCommand } from "../page/bridge.ts";
import { type Action, Button, IconButton, moveFocus } from "../page/controls.tsx";
import { briefUsage, duration, exactUsage } from "../page/figures.ts";
import { MenuButton, type MenuGroups } from "../page/menu.tsx";
import { extension } from "./extension.ts";

interface TurnActionsProps {
  turn: TurnView;
  number: number;
  thread: string;
  edit: () => void;
}

/** What a turn changed and cost, and every way to go on from it differently. */
export function TurnActions({ turn, number, thread, edit }: TurnActionsProps): VNode {
  const { capture, changed, usage, durationMs, alternatives } = turn;
  const branch = { thread, turn: turn.id, agent: hostable(turn.outside) };
  return (
    <footer>
      <div
        class="toolbar"
        role="toolbar"
        aria-label="Turn actions"
        onKeyDown={(event) => moveFocus(event, "ArrowLeft", "ArrowRight")}
      >
        {alternatives && <Versions alternatives={alternatives} number={number} />}
        <IconButton
          icon="discard"
          title="Rewind"
          hint="take the files and the chat back to before this turn"
          run={() => extension.act("rewind", branch)}
        />
        <IconButton icon="edit" title="Edit and Resend" run={edit} />
        <IconButton icon="refresh" title="Regenerate" run={() => extension.act("regenerate", branch)} />
        <IconButton
          icon="repo-forked"
          title="Fork from Here"
          disabled={!capture}
          run={() => runCommand("fork", { thread, capture })}
        />
        <MenuButton title="More Actions" groups={furtherActions(turn, thread)} />
      </div>
      {changed > 0 && (
        <Button
          look="link"
          icon="diff-multiple"
          title={`${count(changed, "file")} changed`}
          hint="Open Changes"
          run={() => runCommand("diff", { capture })}
        />
      )}
      <span class="usage muted" title={exactUsage(usage)}>
        {joined(briefUsage(usage), durationMs !== undefined && duration(durationMs))}
      </span>
    </footer>
  );
}

/** The turn whose arrow was clicked, for the transcript that comes next to keep in view. */
export const switched: { number?: number; thread?: string } = {};

/** "2 / 3", with arrows that switch the files and the chat together. */
export function Versions({
  alternatives: { threads, index },
  number,
}: {
  alternatives: Alternatives;
  number?: number;
}): VNode {
  const go = (thread: string | undefined): void => {
    Object.assign(switched, { number, thread });
    runCommand("goto", { thread });
  };
  const arrow = (icon: string, title: string, thread: string | undefined): VNode => (
    <IconButton icon={icon} title={title} disabled={!thread} run={() => go(thread)} />
  );
  return (
    <span class="versions" role="group" aria-label={`Version ${index + 1} of ${threads.length}`}>
      {arrow("chevron-left", "Previous Version", threads[index - 1])}
      <span>{`${index + 1} / ${threads.length}`}</span>
      {arrow("chevron-right", "Next Version", threads[index + 1])}
    </span>
  );
}

function furtherActions({ id, capture, changed, items, outside }: TurnView, thread: string): MenuGroups {
  const branch = { thread, turn: id, agent: hostable(outside) };
  const chatOnly = { ...branch, chatOnly: true };
  const answer = items.flatMap((item) => (item.kind === "answer" && item.text ? item.text : [])).join("\n\n");
  const ofCapture = (
    title: string,
    command: "forkWithAgent" | "goto" | "restore" | "revert" | "tryWays",
  ): Action | false =>
    capture !== undefined && { title, run: () => runCommand(command, { thread, capture }) };
  return [
    [
      { title: "Regenerate with Another Model…", run: () => extension.act("regenerateWithModel", branch) },
      ofCapture("Fork with Another Agent…", "forkWithAgent"),
      ofCapture("Try Several Ways from Here…", "tryWays"),
    ],
    [
      { title: "Rewind Chat Only", run: () => extension.act("rewind", chatOnly) },
      { title: "Regenerate Chat Only", run: () => extension.act("regenerate", chatOnly) },
      capture !== undefined && {
        title: "Fork Chat Only",
        run: () => extension.act("forkChatOnly", { thread, capture }),
      },
    ],
    [
      ofCapture("Go Here", "goto"),
      ofCapture("Restore Files to Here", "restore"),
      changed > 0 && ofCapture("Revert This Turn's Changes", "revert"),
    ],
    [answer !== "" && { title: "Copy Answer", run: () => common.act("copy", { text: answer }) }],
  ];
}
