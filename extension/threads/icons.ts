import { ThemeColor, ThemeIcon } from "vscode";
import type { CaptureInfo, ThreadInfo } from "../../server/protocol/views.ts";

/** The mark of where the folder is. */
export const hereIcon = new ThemeIcon("target", new ThemeColor("charts.blue"));

export function threadIcon({ running, current, status }: ThreadInfo): ThemeIcon {
  if (running) return new ThemeIcon("loading~spin");
  const icon = { active: "git-branch", abandoned: "circle-slash", shipped: "rocket" }[status];
  if (current) return new ThemeIcon(status === "active" ? "target" : icon, hereIcon.color);
  return new ThemeIcon(icon, status === "abandoned" ? new ThemeColor("descriptionForeground") : undefined);
}

export function captureIcon({ kind, outcome }: CaptureInfo): ThemeIcon {
  if (outcome?.status === "failed") return new ThemeIcon("error", new ThemeColor("list.errorForeground"));
  return new ThemeIcon(outcome && outcome.status !== "completed" ? "debug-stop" : kindIcons[kind]);
}

const kindIcons: Record<CaptureInfo["kind"], string> = {
  start: "circle-large",
  manual: "bookmark",
  edits: "edit",
  unsaved: "save",
  step: "circle-small-filled",
  turn: "comment",
  note: "note",
  restore: "history",
  revert: "discard",
  carry: "arrow-right",
  git: "git-commit",
};
