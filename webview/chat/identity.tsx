import type { VNode } from "preact";
import type { AgentOption } from "../../server/protocol/hosted-agents.ts";
import { agentTitle, knownAgent } from "../../server/protocol/hosted-agents.ts";
import { type ChatState, isPinned } from "../../server/protocol/panels/chat-state.ts";
import { joined, oneLine } from "../../server/protocol/phrases.ts";
import { runCommand } from "../page/bridge.ts";
import { Icon } from "../page/controls.tsx";
import { MenuButton } from "../page/menu.tsx";
import { extension } from "./extension.ts";

const chooseAgent = { title: "Choose an Agent…", run: () => extension.act("chooseAgent", {}) };

/** Who answers on this thread. Once that is pinned, any other means a fork. */
export function Identity({ state: { model, effort, hosted, shown } }: { state: ChatState }): VNode | null {
  if (hosted) return <HostedIdentity hosted={hosted} shown={shown} />;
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
      provider?.api !== "editor" && {
        title: `Reasoning Effort: ${effort}`,
        run: () => extension.act("chooseEffort", {}),
      },
      shown && {
        title: "Fork with Other Instructions…",
        run: () => runCommand("forkWithInstructions", target),
      },
    ],
    [chooseAgent, { title: "Set Up a Model…", run: () => runCommand("setUpModel") }],
  ];
  return (
    <span class="identity">
      <MenuButton title={title} groups={groups}>
        {pinned && <Icon name="pinned" />}
        <span class="clipped">{joined(model, effort !== "default" && effort)}</span>
        <Icon name="chevron-down" />
      </MenuButton>
    </span>
  );
}

function HostedIdentity({
  hosted: { name, options },
  shown,
}: Pick<ChatState, "shown"> & { hosted: NonNullable<ChatState["hosted"]> }): VNode {
  const valueOf = ({ value, choices }: AgentOption): string =>
    choices.find((choice) => choice.value === value)?.name ?? value;
  const choose = (id: string) => () => extension.act("chooseOption", { id });
  // An agent says which options it has only once it has run.
  const settings =
    options.length > 0
      ? options.map((option) => ({ title: `${option.name}: ${valueOf(option)}`, run: choose(option.id) }))
      : [
          { title: "Choose a Model…", run: choose("model") },
          { title: "Choose a Mode…", run: choose("mode") },
        ];
  const mode = options.find(({ category }) => category === "mode");
  const terminal = shown?.outside?.name === name &&
    !shown.earlier &&
    knownAgent(name) !== undefined && {
      title: "Open in Terminal",
      run: () => runCommand("openInTerminal", { thread: shown.thread.id }),
    };
  return (
    <span class="identity">
      <MenuButton title={`Agent: ${agentTitle(name)}`} groups={[settings, [terminal, chooseAgent]]}>
        <span class="clipped">{joined(agentTitle(name), mode && valueOf(mode))}</span>
        <Icon name="chevron-down" />
      </MenuButton>
    </span>
  );
}
