import { posix } from "node:path";
import * as vscode from "vscode";
import { ThemeColor, ThemeIcon } from "vscode";
import { type AttemptStatus, isUnderway } from "../../server/protocol/comparison.ts";
import {
  authorName,
  captureIconName,
  captureTitle,
  count,
  joined,
  oneLine,
  shortId,
  threadIconName,
  threadTitle,
} from "../../server/protocol/phrases.ts";
import type { CaptureInfo, ThreadInfo, Verdict } from "../../server/protocol/views.ts";
import { changeUri } from "../diffs/decorations.ts";
import { explain } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import {
  type CaptureRow,
  type FileRow,
  holds,
  type LinkRow,
  type Row,
  type ThreadRow,
  threadSummary,
} from "./rows.ts";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** Characters of a prompt or a reason that a tooltip shows. */
const TOOLTIP_TEXT = 1000;

/** How a row looks and reads. Every text is plain, so nothing from a model or a file name becomes markup. */
export function itemOf(row: Row, folder: Folder | undefined): vscode.TreeItem {
  const item = folder ? look(row, folder) : {};
  const label = joined(item.label as string, item.description as string).replaceAll(" · ", ", ");
  return Object.assign({ contextValue: row.type, accessibilityInformation: { label } }, item);
}

function look(row: Row, folder: Folder): vscode.TreeItem {
  switch (row.type) {
    case "folder":
      return {
        label: folder.name,
        description:
          folder.problem?.message ?? (folder.status?.capture ? folder.status.thread : "no captures yet"),
        tooltip: folder.problem ? explain(folder.problem) : folder.uri.fsPath,
        iconPath: new vscode.ThemeIcon("root-folder"),
        collapsibleState: Expanded,
      };
    case "earlier":
      return {
        label: "Earlier",
        description: count(row.entries.flat().length, "thread"),
        tooltip: "Threads that were shipped, or that nobody has touched for a while",
        iconPath: new vscode.ThemeIcon("archive"),
        collapsibleState: Collapsed,
      };
    case "ways":
      return {
        label: `${row.ways.length} ways`,
        description: forkedFrom(row.ways[0], folder),
        iconPath: new vscode.ThemeIcon("type-hierarchy-sub"),
        collapsibleState: Expanded,
      };
    case "inherited": {
      const turns = row.groups.find(({ info }) => info.number)?.info.number;
      const { status } = folder;
      const isHere =
        status?.visiting &&
        status.threadId === row.thread &&
        row.groups.some((group) => holds(group, status.capture));
      return {
        label: "Before the fork",
        description: joined(isHere && "you are here", turns !== undefined && count(turns, "turn")),
        iconPath: isHere ? hereIcon : new vscode.ThemeIcon("fold"),
        collapsibleState: Collapsed,
      };
    }
    case "owner":
      return {
        label: row.owner.name,
        description: joined(!row.owner.fetched && "worktree", count(row.owner.threads, "thread")),
        iconPath: new vscode.ThemeIcon(row.owner.fetched ? "account" : "folder-library"),
        collapsibleState: Collapsed,
      };
    case "thread":
      return threadItem(row, folder);
    case "capture":
      return captureItem(row, folder);
    case "file":
      return fileItem(row);
    case "link":
      return linkItem(row);
    case "more":
      return {
        label: row.label,
        iconPath: new vscode.ThemeIcon("ellipsis"),
        command: { title: row.label, command: "forkpoint.showMore", arguments: [row.list] },
      };
  }
}

function threadItem({ info, attempt, parent }: ThreadRow, folder: Folder): vscode.TreeItem {
  const busy = Boolean(info.running ?? (attempt && isUnderway(attempt)));
  const position = info.current && (folder.status?.visiting ? "visiting" : "current");
  const flags = [
    info.status,
    position,
    busy && "running",
    info.settings.stub && "stub",
    info.owner && "foreign",
    ...checkFlags(info.check),
  ];
  return {
    label: threadTitle(
      parent?.type === "owner" ? { ...info, name: info.name.slice(parent.owner.name.length + 1) } : info,
    ),
    description: joined(
      position,
      activity(info, attempt),
      !busy && checkWords(info.tip, info.check, folder),
      info.settings.stub && "stub",
      parent?.type !== "ways" && info.status !== "abandoned" && forkedFrom(info, folder),
      // Next to "running", the thread's first prompt would read as the one that runs.
      !(info.running && info.current) && threadSummary(info),
    ),
    tooltip: lines(
      info.name,
      info.title?.slice(0, TOOLTIP_TEXT),
      info.status !== "active" && joined(info.status, info.reason?.slice(0, TOOLTIP_TEXT)),
      info.formerReason && `Once dropped: ${info.formerReason.slice(0, TOOLTIP_TEXT)}`,
      attempt?.error && explain(attempt.error),
      joined(
        info.agent && authorName(info.agent),
        forkedFrom(info, folder),
        `begun ${new Date(info.created).toLocaleString()}`,
      ),
    ),
    iconPath:
      (attempt && !info.current && info.status === "active" && attemptIcon(attempt, info)) ||
      threadIcon(info),
    contextValue: ["thread", ...flags].filter(Boolean).join(" "),
    collapsibleState: info.current && parent?.type !== "owner" ? Expanded : Collapsed,
  };
}

function activity(
  { running, ended, asking }: ThreadInfo,
  attempt: AttemptStatus | undefined,
): string | undefined {
  if (asking) return "waiting for approval";
  if (running) return running === "scratch" ? "running in the background" : "running";
  const state = attempt?.state ?? ended;
  if (state === "cancelled" && ended === "completed") return "stopped in its check";
  return state === "completed" ? undefined : state;
}

function checkWords(
  capture: string | null,
  check: Verdict | undefined,
  { status }: Folder,
): string | undefined {
  if (capture && status?.checking.includes(capture)) return "check running";
  return check && (check.exitCode === 0 ? "check passed" : "check failed");
}

function checkFlags(check: Verdict | undefined): string[] {
  return check ? ["checked", ...(check.exitCode === 0 ? [] : ["failing"])] : [];
}

const failedIcon = new vscode.ThemeIcon("error", new vscode.ThemeColor("testing.iconFailed"));

function verdictIcon(check: Verdict | undefined): vscode.ThemeIcon | undefined {
  if (check?.exitCode !== 0) return check && failedIcon;
  return new vscode.ThemeIcon("pass", new vscode.ThemeColor("testing.iconPassed"));
}

function attemptIcon({ state }: AttemptStatus, { check, running }: ThreadInfo): vscode.ThemeIcon | undefined {
  if (state === "queued") return new vscode.ThemeIcon("watch");
  if (state === "checking") return new vscode.ThemeIcon("loading~spin");
  if (state === "failed") return failedIcon;
  return running ? undefined : verdictIcon(check);
}

function forkedFrom({ parent }: ThreadInfo, folder: Folder): string | undefined {
  let above = folder.thread(parent);
  while (above?.folded && above.parent) above = folder.thread(above.parent);
  return above && `from ${oneLine(threadTitle(above), 24)}`;
}

function captureItem(row: CaptureRow, folder: Folder): vscode.TreeItem {
  const { info } = row;
  const { status } = folder;
  const here = status?.visiting && status.threadId === row.thread && holds(row, status.capture);
  const forks = row.forks.filter(({ id, alternativeOf }) => id !== row.thread && !alternativeOf).length;
  const side = row.inner.filter((group) => group.info.thread === null).length;
  const origin =
    info.thread === row.thread ? undefined : info.thread === null ? undefined : folder.titleOf(info.thread);
  const changed = info.changed > 0 && count(info.changed, "file");
  const versions = info.turn && folder.threads.some(({ alternativeOf }) => alternativeOf === info.turn);
  const { parent, base } = folder.thread(row.thread) ?? {};
  // A new thread takes only files from the capture that it began at, and not that capture's prompt.
  const isStart = origin !== undefined && parent === null && base === info.id;
  return {
    label: isStart ? "Start" : oneLine(captureTitle(info)),
    description: joined(
      here && "you are here",
      info.number !== undefined && `turn ${info.number}`,
      checkWords(info.id, info.check, folder),
      side > 0 && `${side} on the side`,
      changed,
      forks > 0 && count(forks, "fork"),
      info.outcome && info.outcome.status !== "completed" && info.outcome.status,
      info.outcome?.mixed && "mixed",
      info.thread === null && "on the side",
      origin && `from ${origin}`,
    ),
    tooltip: lines(
      info.label?.slice(0, TOOLTIP_TEXT) ?? captureTitle(info),
      info.outcome?.error && explain(info.outcome.error),
      joined(authorName(info.author), new Date(info.time).toLocaleString(), changed, shortId(info.id)),
    ),
    iconPath: here ? hereIcon : (verdictIcon(info.check) ?? captureIcon(info)),
    contextValue: ["capture", info.kind, changed && "changed", ...checkFlags(info.check)]
      .filter(Boolean)
      .join(" "),
    collapsibleState: changed || forks > 0 || row.inner.length > 0 || versions ? Collapsed : undefined,
  };
}

function fileItem({ folder, capture, path, status }: FileRow): vscode.TreeItem {
  const directory = posix.dirname(path);
  return {
    label: posix.basename(path),
    description: directory === "." ? undefined : directory,
    tooltip: path,
    accessibilityInformation: { label: `${path}, ${status}` },
    resourceUri: changeUri({ path, status }),
    iconPath: vscode.ThemeIcon.File,
    command: {
      title: "Open Changes",
      command: "forkpoint.diff",
      arguments: [{ folder, capture, path }],
    },
  };
}

function linkItem({ folder, thread, info }: LinkRow): vscode.TreeItem {
  const kind = info.alternativeOf ? "alternative" : info.parent ? "fork" : "new thread";
  return {
    label: threadTitle(info),
    description: joined(kind, threadSummary(info)),
    iconPath: new vscode.ThemeIcon(info.alternativeOf ? "versions" : "repo-forked"),
    command: { title: "Show Thread", command: "forkpoint.showThread", arguments: [{ folder, thread }] },
  };
}

function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The mark of where the folder is. */
export const hereIcon = new ThemeIcon("target", new ThemeColor("charts.blue"));

export function threadIcon(thread: ThreadInfo): ThemeIcon {
  if (thread.running) return new ThemeIcon("loading~spin");
  return new ThemeIcon(threadIconName(thread), thread.current ? hereIcon.color : undefined);
}

export function captureIcon(capture: CaptureInfo): ThemeIcon {
  const color = capture.outcome?.status === "failed" ? new ThemeColor("list.errorForeground") : undefined;
  return new ThemeIcon(captureIconName(capture), color);
}
