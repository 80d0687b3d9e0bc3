import type { CheckResult, ComparedThread, Comparison, StubReport } from "../../protocol/comparison.ts";
import { spotTitle } from "../../protocol/notes.ts";
import { captureTitle, joined } from "../../protocol/phrases.ts";
import type { Verdict } from "../../protocol/views.ts";
import { changeLine, id, section, skipLine, threadName } from "./phrases.ts";
import { columns, line, lines, plain, style } from "./style.ts";

const TEXT_WIDTH = 200;
const FAILED_CHECK_LINES = 8;

/** A table with a row for each thread, and under it what does not fit in a cell. */
export function printComparison({ base, threads }: Comparison): string {
  const heading = [
    "thread",
    "model",
    "result",
    "check",
    "files",
    "lines",
    "symbols",
    "tokens in",
    "cached",
    "out",
    "time",
  ];
  return [
    `Since ${id(base.id)} ${line(captureTitle(base), 60)}`,
    columns([heading.map(style.dim), ...threads.map(row)]),
    ...threads.map(details),
  ].join("\n\n");
}

export function checkVerdict({ exitCode }: Verdict): string {
  if (exitCode === 0) return style.green("passed");
  return style.red(exitCode === null ? "timed out" : `failed (${exitCode})`);
}

/** The end of a failed check's output, where the reason usually is. */
export function checkFailure({ exitCode, output }: Pick<CheckResult, "exitCode" | "output">): string[] {
  return exitCode === 0 || output.trim() === ""
    ? []
    : plain(output.trimEnd()).split("\n").slice(-FAILED_CHECK_LINES);
}

export function stubLines({ used, left }: StubReport): string {
  const call = ({ tool, arguments: text }: StubReport["used"][number]): string =>
    line(`${tool} ${text}`, TEXT_WIDTH);
  return lines(section("Stubs used:", used, call), section("Stubs left:", left, call));
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function row(compared: ComparedThread): string[] {
  const { thread, agent, model, check, files, symbols, usage, turns, durationMs } = compared;
  const { added, removed } = compared.lines;
  return [
    threadName(thread.name),
    line(joined(agent, model) || "-", 40),
    [thread.status !== "active" && thread.status, progress(compared)].filter(Boolean).join(", ") || "-",
    check ? checkVerdict(check) : "-",
    String(files.length),
    `${style.green(`+${added}`)} ${style.red(`-${removed}`)}`,
    String(symbols.length),
    ...[usage.input, usage.cached, usage.output].map((tokens) => tokens?.toLocaleString("en") ?? "-"),
    turns.length > 0 ? duration(durationMs) : "-",
  ];
}

function progress({ thread, attempt, turns }: ComparedThread): string | undefined {
  if (thread.asking) return "waiting for approval";
  return thread.running ? "running" : (attempt?.state ?? turns.at(-1)?.outcome?.status);
}

function details({
  thread,
  instructions,
  turns,
  files,
  symbols,
  leftOut,
  check,
  attempt,
  stubs,
}: ComparedThread): string {
  const said = (label: string, text: string | undefined): string =>
    text ? `${style.dim(`${label}:`)} ${line(text.trim().replace(/\s+/g, " "), TEXT_WIDTH)}` : "";
  const error = turns.at(-1)?.outcome?.error ?? attempt?.error;
  const body = lines(
    said("Reason", thread.reason),
    said("Instructions", instructions),
    ...turns.flatMap(({ prompt, answer }) => [said("Prompt", prompt), said("Answer", answer)]),
    error && style.red(plain(lines(error.message, error.hint))),
    section("Files:", files, changeLine),
    section("Symbols:", symbols, ({ status, path, symbol, from }) =>
      line(
        `${status} ${spotTitle({ ...symbol, path, symbol: symbol.name })} in ${path}${from ? ` (was ${spotTitle(from)} in ${from.path})` : ""}`,
      ),
    ),
    section("Left out, so a goto does not bring them:", leftOut, skipLine),
    check &&
      section(`End of \`${line(check.command, 60)}\`:`, checkFailure(check), (text) =>
        line(text, TEXT_WIDTH),
      ),
    stubs && stubLines(stubs),
  );
  return `${threadName(thread.name)}\n${(body || "Nothing since the fork point.").replace(/^/gm, "  ")}`;
}
