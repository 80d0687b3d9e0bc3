import { ThemeColor, ThemeIcon } from "vscode";
import { captureIconName } from "../../server/protocol/phrases.ts";
import type { CaptureInfo, ThreadInfo } from "../../server/protocol/views.ts";

/** The mark of where the folder is. */
export const hereIcon = new ThemeIcon("target", new ThemeColor("charts.blue"));

export function threadIcon({ running, current, status }: ThreadInfo): ThemeIcon {
  if (running) return new ThemeIcon("loading~spin");
  const icon = { active: "git-branch", abandoned: "circle-slash", shipped: "rocket" }[status];
  if (current) return new ThemeIcon(status === "active" ? "target" : icon, hereIcon.color);
  return new ThemeIcon(icon, status === "abandoned" ? new ThemeColor("descriptionForeground") : undefined);
}

export function captureIcon(capture: CaptureInfo): ThemeIcon {
  const color = capture.outcome?.status === "failed" ? new ThemeColor("list.errorForeground") : undefined;
  return new ThemeIcon(captureIconName(capture), color);
}
