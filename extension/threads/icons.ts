import { ThemeColor, ThemeIcon } from "vscode";
import { captureIconName, threadIconName } from "../../server/protocol/phrases.ts";
import type { CaptureInfo, ThreadInfo } from "../../server/protocol/views.ts";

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
