import type { VNode } from "preact";
import { memo } from "preact/compat";
import { isForPerson } from "../../server/protocol/conversation.ts";
import { count } from "../../server/protocol/phrases.ts";
import type { TurnItem } from "../../server/protocol/turn-view.ts";
import { runCommand } from "../page/bridge.ts";
import { Disclosure, Icon, IconButton } from "../page/controls.tsx";
import { Markdown } from "../page/markdown.tsx";
import { Tool } from "./tool.tsx";

type ItemOf<Kind> = Extract<TurnItem, { kind: Kind }>;

export const Item = memo(function Item({ item, thread }: { item: TurnItem; thread: string }): VNode {
  switch (item.kind) {
    case "answer":
      return <Answer {...item} />;
    case "tool":
      return <Tool tool={item} />;
    case "capture":
      return <Step step={item} thread={thread} />;
    case "notice":
      if (!isForPerson(item.topic))
        return <Folded icon="info" title={noticeTitles[item.topic]} text={item.text} />;
      return (
        <p class="aside">
          <Icon name={item.topic === "warning" ? "warning" : "info"} />
          {item.text}
        </p>
      );
    case "summary":
      return <Folded icon="fold" title="Summarised the earlier conversation" text={item.text} />;
  }
});

export function Answer({
  text,
  reasoning,
  cut,
}: Pick<ItemOf<"answer">, "text" | "reasoning" | "cut">): VNode {
  return (
    <>
      {reasoning && <Folded icon="lightbulb" title="Reasoning" text={reasoning} />}
      {text !== "" && <Markdown text={text} />}
      {cut === "length" && (
        <p class="aside">
          <Icon name="warning" />
          The answer was cut off at the model's output limit.
        </p>
      )}
    </>
  );
}

const noticeTitles = {
  files: "Told the model that files changed",
  instructions: "Gave the model AGENTS.md",
  notes: "Gave the model some notes",
};

function Folded({ icon, title, text }: { icon: string; title: string; text: string }): VNode {
  return (
    <Disclosure
      summary={
        <>
          <Icon name={icon} />
          <span class="clipped">{title}</span>
        </>
      }
      content={() => <p class="quoted verbatim muted">{text}</p>}
    />
  );
}

/** A capture inside a turn, which can be forked like any other. */
function Step({ step: { id, author, changed }, thread }: { step: ItemOf<"capture">; thread: string }): VNode {
  const title = { agent: "Step", person: "Your edits", git: "Git moved" }[author.type];
  return (
    <div class="step" role="group" aria-label={title}>
      <span class="clipped">
        {title} · {count(changed, "file")}
      </span>
      <span class="rule" />
      <IconButton
        icon="diff-multiple"
        title="Open Changes of This Step"
        run={() => runCommand("diff", { capture: id })}
      />
      <IconButton
        icon="repo-forked"
        title="Fork from This Step"
        run={() => runCommand("fork", { thread, capture: id })}
      />
    </div>
  );
}
