import type {
  AutoCapture,
  captureOperations,
  Diff,
  ForkPoint,
  Shown,
  Status,
  TimelineEntry,
} from "../../protocol/operations/captures.ts";
import { captureTitle, count } from "../../protocol/phrases.ts";
import { isRoutine } from "../../protocol/snapshot.ts";
import { checkFailure, checkVerdict } from "./comparison.ts";
import { drawGraph } from "./graph.ts";
import {
  authorName,
  changeLine,
  id,
  section,
  skipLine,
  threadName,
  when,
  whereabouts,
  warningLine,
} from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { columns, line, lines, plain, style } from "./style.ts";

const NO_CAPTURES = "No captures yet. Make one with `forkpoint capture`.";
const TITLE_WIDTH = 72;

export const capturePrinters: Printers<typeof captureOperations> = {
  status: printStatus,
  capture: ({ id: captured, created, changed, skipped, notice }) =>
    lines(
      created
        ? `Captured ${id(captured)}: ${count(changed, "file")} changed.`
        : `Nothing new since ${id(captured)}.`,
      // Ignored paths are what the person asked for. `show` lists them.
      section(
        "Left out:",
        skipped.filter((skip) => !isRoutine(skip)),
        skipLine,
      ),
      notice && plain(notice),
    ),
  timeline: (entries) => columns(entries.map(timelineRow)) || NO_CAPTURES,
  forkPoints: (points) => columns(points.flatMap(forkPointRows)) || NO_CAPTURES,
  graph: (graph) => drawGraph(graph) || NO_CAPTURES,
  show: printShown,
  diff: printDiff,
  file({ base64 }) {
    const bytes = Buffer.from(base64, "base64");
    return process.stdout.isTTY ? plain(bytes.toString()).replace(/\n$/, "") : bytes;
  },
  recover: printRecover,
  release: ({ released }) => section("The next capture takes in:", released, line),
};

function printStatus(status: Status): string {
  const { thread, capture, visiting, watching } = status;
  return lines(
    capture ? whereabouts({ thread, capture, visiting }) : `On ${threadName(thread)}. ${NO_CAPTURES}`,
    status.threadStatus === "abandoned" && "This thread is abandoned. `forkpoint reopen` brings it back.",
    Boolean(status.pending) &&
      `Pending edits in ${count(status.pending ?? 0, "file")}. \`forkpoint recover\` lists their automatic captures.`,
    status.running.length > 0 && `${count(status.running.length, "turn")} running.`,
    ...status.warnings.map(warningLine),
    section("Protected, until `forkpoint release PATH`:", status.protected, line),
    watching.mode === "scan" &&
      watching.reason &&
      `Each capture scans the whole folder: ${plain(watching.reason)}`,
    columns(
      [
        ["Undo", status.undo],
        ["Redo", status.redo],
        ["Folder", status.root],
        ["Store", status.store],
      ].flatMap(([name, value]) => (name && value ? [[style.dim(name), line(value)]] : [])),
    ),
  );
}

function printRecover(captures: AutoCapture[]): string {
  if (captures.length === 0) return "No automatic capture has a change to that.";
  const blocks = captures.map(({ id: captured, time, before, files }) =>
    section(
      `${id(captured)} ${style.dim(when(time, { seconds: true }))}${before ? `  before this change: ${id(before)}` : ""}`,
      files,
      changeLine,
    ),
  );
  return lines(
    ...blocks,
    "See a file with `forkpoint cat ID PATH`, and bring it back with `forkpoint restore ID PATH`.",
    "To take a change back, such as a deletion, use the id from before it.",
  );
}

function timelineRow({ id: event, kind, forkPoint, time, label = "", changed }: TimelineEntry): string[] {
  const text = line(label.trim().split(/\r?\n/, 1)[0] ?? "", TITLE_WIDTH);
  if (!forkPoint) return ["", "", style.dim(kind), "", style.dim(text)];
  return [id(event), style.dim(when(time)), kind, changed ? count(changed, "file") : "", text];
}

function forkPointRows(point: ForkPoint): string[][] {
  const files = point.changed ? count(point.changed, "file") : "";
  return [
    [
      id(point.id),
      style.dim(when(point.time)),
      files,
      `${point.number ? `@${point.number} ` : ""}${line(captureTitle(point), TITLE_WIDTH)}`,
    ],
    ...point.side.map((side) => [
      "",
      "",
      "",
      `↳ ${id(side.id)} ${line(captureTitle(side), TITLE_WIDTH)}, on the side`,
    ]),
    ...point.forks.map(({ name, status }) => [
      "",
      "",
      "",
      `↳ ${threadName(name)}${status === "active" ? "" : ` (${status})`}`,
    ]),
  ];
}

function printShown({ capture, thread, files, skipped, check }: Shown): string {
  const status =
    thread.status === "active" ? "" : ` (${thread.status}${thread.reason ? `: ${line(thread.reason)}` : ""})`;
  const { git, outcome } = capture;
  const facts = [
    [
      "Capture",
      `${style.yellow(capture.id)} (${capture.kind}${outcome ? `, ${outcome.status}` : ""}${outcome?.mixed ? ", mixed with another agent's work" : ""})`,
    ],
    ["Thread", `${threadName(thread.name)}${status}${capture.thread ? "" : ", on the side"}`],
    ["Author", authorName(capture.author)],
    ["Time", when(capture.time)],
    ["Git", git && line([git.branch, git.commit?.slice(0, 12)].filter(Boolean).join(" at "))],
    ["Check", check && `${line(check.command, 60)}: ${checkVerdict(check)}`],
  ];
  return lines(
    columns(facts.flatMap(([name, value]) => (name && value ? [[style.dim(name), value]] : []))),
    capture.label && `\n${plain(capture.label)}\n`,
    files.some(({ patch }) => patch)
      ? printDiff({ files, skipped: [] })
      : section(`Changed ${count(files.length, "file")}:`, files, changeLine),
    section("Left out:", skipped, skipLine),
    check && section("End of the check's output:", checkFailure(check), line),
  );
}

function printDiff({ files, skipped }: Pick<Diff, "files" | "skipped">): string {
  const colours: Record<string, (text: string) => string> = {
    "+": style.green,
    "-": style.red,
    "@": style.cyan,
  };
  const painted = (patch: string): string[] =>
    plain(patch)
      .replace(/\n$/, "")
      .split("\n")
      .map((text) => colours[text.charAt(0)]?.(text) ?? text);
  const changes = files.flatMap((file) => [changeLine(file), ...(file.patch ? painted(file.patch) : [])]);
  return lines(changes.join("\n"), section("No longer captured:", skipped, skipLine)) || "No files differ.";
}
