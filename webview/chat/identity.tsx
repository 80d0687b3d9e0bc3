import type { VNode } from "preact";
import { type ChatState, isPinned } from "../../server/protocol/panels/chat-state.ts";
import { joined, oneLine } from "../../server/protocol/phrases.ts";
import { runCommand } from "../page/bridge.ts";
import { Icon } from "../page/controls.tsx";
import { MenuButton } from "../page/menu.tsx";
import { extension } from "./extension.ts";

/** Who answers on this thread. Once that is pinned, any other means a fork. */
export function Identity({ state: { model, shown } }: { state: ChatState }): VNode | null {
  if (!model) return null;
  const { provider, instructions } = (shown?.agent?.model === model && shown.agent) || {};
  const pinned = isPinned(shown);
  const title = joined(
    pinned ? `Pinned to ${model}` : `Model: ${model}`,
    provider && (provider.baseUrl || "the editor's models"),
    instructions && `Instructions: ${oneLine(instructions, 200)}`,
  );
  const target = { thread: shown?.thread.id, capture: (shown?.earlier && shown.capture) || undefined };
  const groups = [
    [
      {
        title: pinned ? "Fork with Another Model…" : "Choose a Model…",
        run: () => extension.act("chooseModel", {}),
      },
      shown && {
        title: "Fork with Other Instructions…",
        run: () => runCommand("forkWithInstructions", target),
      },
    ],
    [{ title: "Set Up a Model…", run: () => runCommand("setUpModel") }],
  ];
  return (
    <span class="identity">
      <MenuButton title={title} groups={groups}>
        {pinned && <Icon name="pinned" />}
        <span class="clipped">{model}</span>
        <Icon name="chevron-down" />
      </MenuButton>
    </span>
  );
}
