import type { ApprovalRule } from "../../protocol/caller.ts";
import { isForPerson } from "../../protocol/conversation.ts";
import { agentTitle } from "../../protocol/hosted-agents.ts";
import type { Conversation, turnOperations } from "../../protocol/operations/turns.ts";
import { checkSummary, contextSummary, count } from "../../protocol/phrases.ts";
import { contextAfter, type TurnItem, type TurnView } from "../../protocol/turn-view.ts";
import { arrivalLines, authorName, id, threadName, when } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { columns, indent, line, lines, plain, style } from "./style.ts";
import { toolLine, usageLine, watchTurn } from "./turn-watcher.ts";

export const turnPrinters: Printers<typeof turnOperations> = {
  run: { watch: watchTurn },
  retry: { watch: watchTurn },
  edit: { watch: watchTurn },
  regenerate: { watch: watchTurn },
  cancel: ({ cancelled }) => (cancelled ? "Stopped the turn." : "No turn is running there."),
  rewind: (rewound) => lines(arrivalLines(rewound), "Its prompt was:", indented(rewound.prompt)),
  conversation: printConversation,
  models: (models) =>
    columns(
      models.map(({ id: name, contextTokens }) => [
        line(name),
        contextTokens ? style.dim(count(contextTokens, "token")) : "",
      ]),
    ) || "The endpoint lists no models.",
  agentOptions: ({ options, commands }) =>
    lines(
      columns(
        options.map(({ id: name, value, choices }) => [
          line(name),
          style.bold(line(value)),
          style.dim(line(choices.map((choice) => choice.value).join(", "), 1000)),
        ]),
      ),
      commands.length > 0 && `Commands: ${line(commands.map(({ name }) => `/${name}`).join(" "), 2000)}`,
    ) || "The agent offers no options.",
  resume: arrivalLines,
  checkModel: (check) =>
    lines(line(checkSummary(check), 1000), ...check.warnings.map((text) => style.yellow(line(text, 1000)))),
  approvalRules: printRules,
  addApprovalRule: printRules,
  removeApprovalRule: printRules,
};

function printConversation({ name, turns, omitted, usage, agent, outside }: Conversation): string {
  if (turns.length === 0) return `${threadName(name)} has no turns yet.`;
  const model = outside
    ? `, with ${line(agentTitle(outside.name))}`
    : agent
      ? `, ${agent.pinned ? "pinned to" : "going on with"} ${line(agent.model)}`
      : "";
  const total = `${count(turns.length, "turn")} on ${threadName(name)}${model}. ${style.dim(usageLine(usage))}`;
  const context = contextAfter(turns);
  return [
    ...turns.map((turn, at) => printTurn(turn, omitted + at + 1)),
    lines(total.trimEnd(), context && style.dim(contextSummary(context))),
  ].join("\n\n");
}

function printTurn(turn: TurnView, number: number): string {
  const { alternatives, outcome } = turn;
  const facts = [
    `@${number}`,
    when(turn.time),
    authorName(turn.agent),
    alternatives && `${alternatives.index + 1} / ${alternatives.threads.length}`,
    turn.changed > 0 && `${count(turn.changed, "file")} changed`,
    turn.live ? "running" : outcome?.status !== "completed" && outcome?.status,
    outcome?.mixed && "mixed with another agent's work",
  ];
  return lines(
    `${id(turn.capture ?? turn.id)}  ${style.dim(facts.filter(Boolean).join("  "))}`,
    style.bold(turn.retry ? "(Retry)" : plain(turn.prompt.trim())),
    style.dim(
      [
        ...turn.attachments.map(({ path }) => line(path)),
        ...(turn.images ? [count(turn.images, "image")] : []),
      ].join(", "),
    ),
    ...turn.items.map(printItem),
    outcome?.error && style.red(indented(outcome.error.message)),
    style.dim(usageLine(turn.usage)),
  );
}

function printItem(item: TurnItem): string {
  switch (item.kind) {
    case "answer":
      return lines(
        indented(item.text),
        item.cut === "length" && style.yellow("  The model reached its output limit."),
      );
    case "tool":
      return `  ${style.cyan(toolLine(item))}${item.status === "ok" ? "" : style.yellow(` (${item.status})`)}`;
    case "capture":
      return `  ${id(item.id)} ${style.dim(`${count(item.changed, "file")} changed by ${authorName(item.author)}`)}`;
    case "summary":
      return style.dim("  The context was compacted here.");
    case "notice":
      return isForPerson(item.topic) ? style.dim(indented(item.text)) : "";
  }
}

function printRules(rules: ApprovalRule[]): string {
  return columns(rules.map(({ kind, pattern }) => [kind, line(pattern)])) || "Nothing is always allowed.";
}

function indented(text: string): string {
  return indent(plain(text.trim()));
}
