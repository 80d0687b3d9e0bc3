import { createInterface } from "node:readline/promises";
import type { Approval, Question } from "../../protocol/caller.ts";
import { isForPerson } from "../../protocol/conversation.ts";
import { parseObject } from "../../protocol/json.ts";
import type { TurnResult } from "../../protocol/operations/turns.ts";
import { count } from "../../protocol/phrases.ts";
import type { Usage } from "../../protocol/records.ts";
import type { Pause, ToolItem, TurnEvent } from "../../protocol/turn-view.ts";
import { stubLines } from "./comparison.ts";
import { changeLine, id, section, threadName } from "./phrases.ts";
import type { Watcher } from "./printer.ts";
import { constraintLine } from "./review.ts";
import { line, lines, plain, stderrStyle, style } from "./style.ts";

/** Shows a turn as it runs: its answers on standard output, and all else on standard error. */
export function watchTurn(): Watcher<TurnResult, unknown> {
  const screen = new Screen();
  return {
    respond: canAsk() ? { approve: (question, signal) => ask(screen, question, signal) } : undefined,
    start(workspace) {
      let own: string | undefined;
      workspace.on("turn", (event) => {
        if (event.type === "started" && event.yours) own = event.turn;
        if (event.turn === own) show(screen, event);
      });
    },
    stop: () => screen.endLine(),
    print: ({ status, thread, capture, changes, usage, stubs, constraints = [] }) =>
      lines(
        section(`Changed ${count(changes.length, "file")}:`, changes, changeLine),
        ...constraints.map(constraintLine),
        stubs && stubLines(stubs),
        `${status === "cancelled" ? "Stopped, and captured" : "Captured"} as ${id(capture)} on ${threadName(thread)}.`,
        style.dim(usageLine(usage)),
      ),
  };
}

/** Empty when the provider reported nothing. */
export function usageLine({ input, cached, output }: Usage): string {
  const counts = Object.entries({ input, cached, output }).flatMap(([name, tokens]) =>
    tokens === null ? [] : [`${tokens.toLocaleString("en")} ${name}`],
  );
  return counts.length > 0 ? `Tokens: ${counts.join(", ")}.` : "";
}

export function toolLine({ name, subject }: ToolItem): string {
  return `> ${line(name)} ${line(subject, 200)}`.trimEnd();
}

/** Two streams share one terminal, so each must finish its line before the other writes. */
class Screen {
  readonly #noted = new Set<string>();
  #midLine: NodeJS.WriteStream | undefined;

  write(stream: NodeJS.WriteStream, text: string, paint = (same: string): string => same): void {
    if (text === "") return;
    if (this.#midLine !== stream) this.endLine();
    stream.write(paint(text));
    this.#midLine = text.endsWith("\n") ? undefined : stream;
  }

  note(text: string): void {
    this.endLine();
    process.stderr.write(`${text}\n`);
  }

  noteOnce(key: string, text: string): void {
    if (!this.#noted.has(key)) this.note(text);
    this.#noted.add(key);
  }

  endLine(): void {
    this.#midLine?.write("\n");
    this.#midLine = undefined;
  }
}

function show(screen: Screen, event: TurnEvent): void {
  if (event.type === "text") screen.write(process.stdout, plain(event.delta));
  if (event.type === "output") screen.write(process.stderr, plain(event.delta), stderrStyle.dim);
  if (event.type === "pause" && event.pause) showPause(screen, event.pause);
  if (event.type !== "item") return;
  const { item } = event;
  if (item.kind === "notice" && isForPerson(item.topic))
    screen.note(stderrStyle.yellow(line(item.text, 500)));
  if (item.kind === "answer" && item.cut === "length")
    screen.note(stderrStyle.yellow("The model reached its output limit."));
  if (item.kind !== "tool") return;
  // A hosted agent reports a call many times, and at first without its subject.
  const isTold = item.action
    ? item.status !== "running" || "command" in (parseObject(item.arguments) ?? {})
    : item.status === "running";
  if (isTold && item.action !== "plan")
    screen.noteOnce(`${item.id} ${item.subject}`, stderrStyle.cyan(toolLine(item)));
  if (item.status === "ok" || item.status === "running") return;
  const fault = line(whatWentWrong(item), 200) || item.status;
  screen.noteOnce(item.id, stderrStyle.yellow(`  ${fault}`));
}

/** The gist of a result, without its advice to the model. */
function whatWentWrong({ name, action, status, output }: ToolItem): string {
  if (action && status === "refused")
    return canAsk() ? "Denied." : "Denied. Give --approve to allow such calls.";
  const told = output.trim().split(/\r?\n/);
  if ((name === "run_command" || action === "execute") && status !== "refused") return told.at(-1) ?? "";
  const gist = told[0]?.split(/(?<=\.) /, 1)[0] ?? "";
  return !canAsk() && gist.includes("approval") ? `${gist} Give --approve to allow such calls.` : gist;
}

function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

function showPause(screen: Screen, pause: Pause): void {
  if (pause.type === "compacting") screen.note(stderrStyle.dim("Compacting the context…"));
  if (pause.type !== "retry") return;
  const seconds = Math.max(1, Math.round((pause.until - Date.now()) / 1000));
  screen.note(
    stderrStyle.yellow(
      `${line(pause.reason, 200)}\nAttempt ${pause.attempt} of ${pause.attempts} in ${seconds} s.`,
    ),
  );
}

async function ask(
  screen: Screen,
  { title, subject, rules, always: wording }: Question,
  signal: AbortSignal,
): Promise<Approval> {
  screen.note(`${stderrStyle.bold(line(title))}\n${plain(subject).replace(/^/gm, "    ")}`);
  const always =
    rules.length > 0
      ? `, [a]lways allow ${rules.map(({ pattern }) => `"${line(pattern)}"`).join(" and ")}`
      : wording
        ? `, [a] ${line(wording)}`
        : "";
  if (process.stdin.readableEnded) return "deny";
  // Left to the terminal's own line editing, Ctrl+C still cancels the turn.
  const input = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const ended = new Promise<string>((resolve) => input.once("close", () => resolve("")));
  try {
    const answer = (await Promise.race([input.question(`[y]es, [N]o${always}: `, { signal }), ended])).trim();
    if (always && /^a(lways)?$/i.test(answer)) return "always";
    return /^y(es)?$/i.test(answer) ? "allow" : "deny";
  } finally {
    input.close();
  }
}
