/** The extension: a client of each folder's host, shown as views, commands and pages. */

import * as vscode from "vscode";
import { agentCommands } from "./agents/commands.ts";
import { type Api, createApi } from "./api.ts";
import { bisectCommands } from "./checks/bisect.ts";
import { checkCommands } from "./checks/commands.ts";
import { registerStandingCheck } from "./checks/standing.ts";
import { registerCodeHistory } from "./code-history/tree.ts";
import { allCommands } from "./commands/all-commands.ts";
import { backgroundCommands } from "./commands/background.ts";
import { compareCommands } from "./commands/compare.ts";
import { exportCommands } from "./commands/export.ts";
import { knowledgeCommands } from "./commands/knowledge.ts";
import { modelCommands } from "./commands/models.ts";
import { navigationCommands } from "./commands/navigation.ts";
import { recoverCommands, reportSaves } from "./commands/recover.ts";
import { registerCommand, registerCommands } from "./commands/register.ts";
import { sharingCommands } from "./commands/sharing.ts";
import { shipCommands } from "./commands/ship.ts";
import { storageCommands, upkeepCommands } from "./commands/storage.ts";
import { threadCommands } from "./commands/threads.ts";
import { stubCommands, turnCommands } from "./commands/turns.ts";
import { announceWaysTried, waysCommands } from "./commands/ways.ts";
import { registerCapturedFiles } from "./diffs/captured-files.ts";
import { registerChangeDecorations } from "./diffs/decorations.ts";
import { diffCommands } from "./diffs/open.ts";
import { Folders } from "./folders/folders.ts";
import { followGit } from "./folders/follow-git.ts";
import { Selection } from "./folders/selection.ts";
import { registerMcpServers } from "./mcp.ts";
import { restoreEditorsPerThread } from "./navigation/editors.ts";
import { registerNotes } from "./notes/register.ts";
import { registerChat } from "./panels/chat/view.ts";
import { registerCompare } from "./panels/compare.ts";
import { registerGraph } from "./panels/graph.ts";
import { showHostProgress } from "./progress.ts";
import { registerReports } from "./reports.ts";
import { Questions } from "./requests/questions.ts";
import { reviewCommands } from "./review/commands.ts";
import { registerMarks } from "./review/marks.ts";
import { registerOriginals } from "./review/original.ts";
import { PendingHunks } from "./review/pending.ts";
import type { Services } from "./services.ts";
import { registerStatusBar } from "./threads/status-bar.ts";
import { registerThreadsView } from "./threads/view.ts";
import { showWalkthrough } from "./walkthrough.ts";

/** Registers every surface. It reads no file and starts no process; a folder connects when it has a store. */
export function activate(context: vscode.ExtensionContext): Api {
  const log = vscode.window.createOutputChannel("Forkpoint", { log: true });
  const questions = new Questions();
  const folders = new Folders(context, log, questions);
  const selection = new Selection(folders);
  const pending = new PendingHunks(folders);
  const services: Services = { context, log, folders, selection, questions, pending };

  context.subscriptions.push(
    folders,
    selection,
    pending,
    log,
    ...registerThreadsView(services),
    ...registerStatusBar(folders),
    ...registerNotes(services),
    ...registerMarks(pending),
    ...registerOriginals(folders, pending),
    ...registerStandingCheck(services),
    ...registerCodeHistory(services),
    ...registerChat(services),
    ...registerCompare(services),
    ...registerGraph(services),
    ...registerReports(),
    registerCapturedFiles(folders),
    registerChangeDecorations(),
    registerMcpServers(services),
    restoreEditorsPerThread(services),
    followGit(folders),
    ...reportSaves(folders),
    showHostProgress(folders),
    announceWaysTried(folders),
    registerCommand(services, "allCommands", () => allCommands(context)),
    registerCommand(services, "showLog", () => log.show()),
    registerCommand(services, "showWalkthrough", () => showWalkthrough(services)),
    ...registerCommands(services, {
      ...threadCommands,
      ...navigationCommands,
      ...recoverCommands,
      ...diffCommands,
      ...turnCommands,
      ...modelCommands,
      ...backgroundCommands,
      ...waysCommands,
      ...compareCommands,
      ...reviewCommands,
      ...checkCommands,
      ...bisectCommands,
      ...stubCommands,
      ...shipCommands,
      ...knowledgeCommands,
      ...exportCommands,
      ...sharingCommands,
      ...agentCommands,
      ...storageCommands,
      ...upkeepCommands,
    }),
  );
  return createApi(services);
}
