import type { agentOperations, SettingsChange } from "../../protocol/operations/agents.ts";
import { shownCommand } from "../../protocol/phrases.ts";
import type { Printers } from "./printer.ts";
import { columns, line, lines, plain, style } from "./style.ts";

export const agentPrinters: Printers<typeof agentOperations> = {
  agents: (agents) =>
    columns(
      agents.map(({ agent, title, connected, outdated, file }) => [
        agent,
        title,
        outdated
          ? style.yellow("connect again to update")
          : connected
            ? style.green("connected")
            : style.dim("not connected"),
        style.dim(line(file)),
      ]),
    ),
  connectAgent: (change) =>
    lines(
      changeLines(change, "connect"),
      change.connected && `${change.title} is connected.`,
      change.written && change.next,
      change.connected &&
        !change.recording &&
        "This folder has no history yet, so nothing is recorded here. Start one with `forkpoint capture`.",
      change.connected &&
        change.mcpCommand &&
        `To let it search and read your threads: ${line(shownCommand(change.mcpCommand), 1000)}`,
    ),
  disconnectAgent: (change) =>
    lines(
      changeLines(change, "disconnect"),
      (change.written || !change.patch) && `${change.title} is not connected.`,
    ),
};

function changeLines({ agent, patch, written }: SettingsChange, verb: string): string {
  const paint = (text: string): string =>
    text.startsWith("+") ? style.green(text) : text.startsWith("-") ? style.red(text) : text;
  return lines(
    plain(patch).trimEnd().split("\n").map(paint).join("\n"),
    patch &&
      !written &&
      `Nothing is written yet. To make this change, run \`forkpoint ${verb} ${agent} --yes\`.`,
  );
}
