import type { Comparison } from "../../protocol/comparison.ts";
import type { ConfinementInfo } from "../../protocol/confinement.ts";
import type { Bisection, SandboxOverview, sandboxOperations } from "../../protocol/operations/sandboxes.ts";
import { count, shortId } from "../../protocol/phrases.ts";
import type { Value } from "../../protocol/table.ts";
import { checkFailure, checkVerdict, duration, printComparison, stubLines } from "./comparison.ts";
import { id, section, skipLine, threadName } from "./phrases.ts";
import type { Printers, Watcher } from "./printer.ts";
import { hunkLines } from "./review.ts";
import { columns, line, lines, stderrStyle, style } from "./style.ts";

export const sandboxPrinters: Printers<typeof sandboxOperations> = {
  tryWays: { watch: watchWays },
  attempts: (attempts) =>
    columns(attempts.map((attempt) => [threadName(attempt.name), stateOf(attempt)])) ||
    "No ways are being tried.",
  stopAttempt: ({ stopped }) => (stopped ? "Stopped it." : "That thread is not being tried now."),
  compare: printComparison,
  check: (results, { threads }) =>
    lines(
      ...results.flatMap((result) => [
        `${threads.includes(result.thread) ? threadName(result.thread) : id(result.capture)} ${checkVerdict(result)} in ${duration(result.durationMs)}`,
        ...checkFailure(result).map((text) => `  ${text}`),
      ]),
    ),
  bisect: printBisection,
  stubs: (report) => stubLines(report) || "Its source made no external call after the fork point.",
  sandboxes: printOverview,
};

/** Says on standard error when a way moves on. Several forks cannot share one terminal, so it asks no questions. */
function watchWays(): Watcher<Comparison, unknown> {
  const shown = new Map<string, string>();
  let isOver = false;
  return {
    start(workspace) {
      const earlier = workspace.attempts({});
      const showNews = async (): Promise<void> => {
        const [before, now] = [await earlier, await workspace.attempts({})];
        if (isOver || !before.ok || !now.ok) return;
        const others = new Set(before.value.map(({ thread }) => thread));
        for (const attempt of now.value.filter(({ thread }) => !others.has(thread))) {
          const state = stateOf(attempt);
          if (shown.get(attempt.thread) !== state)
            process.stderr.write(stderrStyle.dim(`${line(attempt.name)}: ${state}\n`));
          shown.set(attempt.thread, state);
        }
      };
      workspace.on("changed", () => void showNews());
      void workspace.sandboxes({}).then((overview) => {
        if (!overview.ok || overview.value.confinement.name !== "none") return;
        const advice = "Here the agent's commands are refused, unless you give --approve.";
        process.stderr.write(
          stderrStyle.yellow(`${confinementLine(overview.value.confinement)}\n${advice}\n`),
        );
      });
    },
    stop: () => void (isOver = true),
    print: printComparison,
  };
}

function printBisection({
  outcome,
  message,
  capture,
  before,
  hunks,
  totalRuns,
  output = "",
}: Bisection): string {
  const undo = `forkpoint revert ${shortId(capture ?? "")}${hunks.map((hunk) => ` --hunk ${hunk.id}`).join("")}`;
  return [
    line(message, 1000),
    lines(...checkFailure({ exitCode: 1, output }).map((text) => style.dim(`  ${text}`))),
    hunks.length > 0 &&
      `The fewest hunks that cause it:\n${hunks.map((hunk) => hunkLines(hunk)).join("\n\n")}`,
    lines(
      outcome === "start_fails" &&
        "Name a later start with --from, or lay a new test over older states with --with.",
      hunks.length > 0 && `To undo them: ${undo}`,
      before && `To fork from before: forkpoint fork ${shortId(before)}`,
      style.dim(`The command ran ${count(totalRuns, "time")}.`),
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function stateOf({ state, passed }: Value<"attempts">[number]): string {
  return passed === undefined ? state : `${state}, check ${passed ? "passed" : "failed"}`;
}

function printOverview({ confinement, pool, leftOut }: SandboxOverview): string {
  return lines(
    confinementLine(confinement),
    `Dependencies such as node_modules are ${lending[confinement.dependencies]}.`,
    `Scratch directories: ${pool.inUse} in use, ${pool.idle} idle.`,
    ...leftOut.map(({ thread, directory, paths }) =>
      section(`Left-out files of ${threadName(thread)}, in ${line(directory)}:`, paths, skipLine),
    ),
  );
}

const lending: Record<ConfinementInfo["dependencies"], string> = {
  overlay: "shown under a layer of each fork's own",
  "read-only": "shown read-only, and copied for a fork that asks for the network",
  copy: "copied for each fork",
};

function confinementLine(info: ConfinementInfo): string {
  if (info.name !== "none") return `Scratch commands are confined with ${info.name}.`;
  return line(
    `Scratch commands are not confined: ${info.reason}. They ask first, and stub forks are refused. ${info.hint}`,
  );
}
