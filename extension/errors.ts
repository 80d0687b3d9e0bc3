import * as vscode from "vscode";
import { advisedVerbs, forEditor } from "../server/protocol/advice.ts";
import { type ErrorCode, type ErrorValue, Failure, toErrorValue } from "../server/protocol/errors.ts";
import type { Folder } from "./folders/folder.ts";
import { type Button, offer } from "./notifications.ts";

export const showLogButton: Button = { title: "Show Log", command: "forkpoint.showLog" };

/** Says what went wrong and why, with a button for the next step. */
export function showError(error: unknown, folder?: Folder): void {
  const value = toErrorValue(error);
  if (value.code === "cancelled") return;
  const advised = advisedVerbs(value.hint).flatMap((verb) => byVerb[verb] ?? []);
  const steps = [
    ...nextStepsFor(value.code, folder),
    ...advised.map((button) => ({ argument: { folder: folder?.id }, ...button })),
  ];
  const buttons = [...new Map(steps.map((button) => [button.command, button])).values()];
  offer(
    "error",
    explain(value),
    vscode.workspace.isTrusted ? (buttons.length > 0 ? buttons : [showLogButton]) : [trust],
  );
}

export function nextStepsFor(code: ErrorCode, folder?: Folder): Button[] {
  return (nextSteps[code] ?? []).map((button) => ({ argument: { folder: folder?.id }, ...button }));
}

export function explain(error: Pick<ErrorValue, "message" | "hint">): string {
  const { message, hint } = forEditor(error);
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

const threads: Button = { title: "Show Threads", command: "forkpoint.threads.focus" };
const notes: Button = { title: "Show Notes", command: "forkpoint.notes.focus" };

const byVerb: Record<string, Button> = {
  verify,
  fork,
  threads,
  timeline: threads,
  "fork-points": threads,
  notes,
  "note show": notes,
  "note adopt": { title: "Adopt…", command: "forkpoint.adoptNote" },
  "note attach": { title: "Re-attach…", command: "forkpoint.attachNote" },
  "note reopen": { title: "Reopen…", command: "forkpoint.reopenNote" },
  cancel: { title: "Stop the Turn", command: "forkpoint.stop" },
  capture: { title: "Capture Now", command: "forkpoint.capture" },
  chat: { title: "Show Chat", command: "forkpoint.showChat" },
  connect: { title: "Connect…", command: "forkpoint.connectAgent" },
  fetch: { title: "Fetch", command: "forkpoint.fetch" },
  goto: { title: "Go To…", command: "forkpoint.goto" },
  new: { title: "New Thread", command: "forkpoint.newThread" },
  release: { title: "Release…", command: "forkpoint.release" },
  reopen: { title: "Reopen…", command: "forkpoint.reopen" },
  repair: { title: "Repair Store", command: "forkpoint.repair" },
  unshare: { title: "Withdraw…", command: "forkpoint.unshare" },
};
