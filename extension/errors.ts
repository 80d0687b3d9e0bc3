import * as vscode from "vscode";
import { type ErrorCode, type ErrorValue, Failure, toErrorValue } from "../server/protocol/errors.ts";
import type { Folder } from "./folders/folder.ts";
import { type Button, offer } from "./notifications.ts";

export const showLogButton: Button = { title: "Show Log", command: "forkpoint.showLog" };

/** Says what went wrong and why, with a button for the next step. */
export function showError(error: unknown, folder?: Folder): void {
  const value = toErrorValue(error);
  if (value.code === "cancelled") return;
  offer("error", explain(value), vscode.workspace.isTrusted ? nextStepsFor(value.code, folder) : [trust]);
}

export function nextStepsFor(code: ErrorCode, folder?: Folder): Button[] {
  return (nextSteps[code] ?? []).map((button) => ({ argument: { folder: folder?.id }, ...button }));
}

export function explain({ message, hint }: Pick<ErrorValue, "message" | "hint">): string {
  return hint ? `${message} ${hint}` : message;
}

export function noFolder(): Failure {
  return new Failure("not_found", "Forkpoint works on a folder, and none is open.", "Open a folder first.");
}

export function restrictedMode(): Failure {
  return new Failure(
    "invalid_argument",
    "Forkpoint runs nothing in Restricted Mode.",
    "Trust this workspace first.",
  );
}

const trust: Button = { title: "Manage Trust", command: "workbench.trust.manage" };
const restart: Button = { title: "Restart Host", command: "forkpoint.restartHost" };
const verify: Button = { title: "Verify Store", command: "forkpoint.verify" };
const fork: Button = { title: "Fork from Here", command: "forkpoint.fork" };

const nextSteps: Partial<Record<ErrorCode, Button[]>> = {
  agent_missing: [{ title: "Install…", command: "forkpoint.installAgent" }],
  config_pinned: [{ title: "Fork with Another Model", command: "forkpoint.forkWithModel" }],
  disk_full: [{ title: "Show Storage", command: "forkpoint.showStorage" }],
  fork_required: [fork],
  git_failed: [showLogButton],
  git_missing: [
    {
      title: "Download Git",
      command: "vscode.open",
      argument: vscode.Uri.parse("https://git-scm.com/downloads"),
    },
    restart,
  ],
  host_outdated: [restart],
  host_unavailable: [restart, showLogButton],
  internal: [showLogButton],
  io_failed: [showLogButton],
  provider_failed: [{ title: "Set Up a Model", command: "forkpoint.setUpModel" }],
  snapshot_restore_failed: [verify],
  store_damaged: [verify],
  store_too_new: [{ title: "Check for Updates", command: "workbench.extensions.action.checkForUpdates" }],
  thread_busy: [{ title: "Stop the Turn", command: "forkpoint.stop" }],
};
