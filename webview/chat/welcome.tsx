import type { VNode } from "preact";
import type { ChatState } from "../../server/protocol/panels/chat-state.ts";
import { runCommand } from "../page/bridge.ts";
import { Button, Icon, Loading } from "../page/controls.tsx";
import { extension } from "./extension.ts";

/** What stands in for a conversation that has not begun. */
export function Welcome({
  state: { model, hosted, found, loading, folderName },
}: {
  state: ChatState;
}): VNode {
  if (loading) return <Loading />;
  const question = folderName ? `What shall we try in ${folderName}?` : "What shall we try?";
  const isReady = (hosted ?? model) !== undefined;
  const others = found.filter(({ name }) => name !== hosted?.name);
  const choose = (name?: string) => () => extension.act("chooseAgent", { name });
  return (
    <div class="welcome">
      <Icon name="comment-discussion" />
      <h2>{isReady ? question : found.length > 0 ? "Choose your agent" : "Set up a model to chat"}</h2>
      <p class="muted">
        {isReady || found.length > 0
          ? "Every turn is captured, so you can go back to it or fork from it."
          : "Capture, fork and Go To work without one."}
      </p>
      {others.map(({ name, title, state }) => (
        <Button
          key={name}
          look={isReady ? "link" : "primary"}
          title={`Use ${title}${state === "ready" ? "" : "…"}`}
          hint={state === "ready" ? undefined : "Its adapter has to be installed first"}
          run={choose(name)}
        />
      ))}
      {!isReady && <SetUpButton look={found.length > 0 ? "link" : "primary"} />}
      {!isReady && found.length === 0 && (
        <Button look="link" title="Use Claude Code or Codex…" run={choose()} />
      )}
    </div>
  );
}

export function ModelOffer(): VNode {
  return (
    <div class="callout">
      <Icon name="info" />
      <div class="words">
        <p>To go on here, Forkpoint's agent needs a model.</p>
        <div class="buttons">
          <SetUpButton look="primary" />
          <Button title="Choose an Agent…" run={() => extension.act("chooseAgent", {})} />
        </div>
      </div>
    </div>
  );
}

export function NoFolder({ workspace }: { workspace: "empty" | "untrusted" }): VNode {
  const { icon, text, title, request } = obstacles[workspace];
  return (
    <main class="chat">
      <div class="welcome">
        <Icon name={icon} />
        <p class="muted">{text}</p>
        <Button look="primary" title={title} run={() => extension.act(request, {})} />
      </div>
    </main>
  );
}

const obstacles = {
  empty: {
    icon: "folder",
    text: "The agent works in a folder.",
    title: "Open Folder",
    request: "openFolder",
  },
  untrusted: {
    icon: "shield",
    text: "Forkpoint runs nothing in Restricted Mode.",
    title: "Manage Workspace Trust",
    request: "manageTrust",
  },
} as const;

function SetUpButton({ look }: { look: "primary" | "link" }): VNode {
  return <Button look={look} title="Set Up a Model" run={() => runCommand("setUpModel")} />;
}
