import { isAbsolute } from "node:path";
import * as vscode from "vscode";
import { documentSkipReasons } from "../../server/protocol/documents.ts";
import { ago, authorName, count, joined, oneLine, threadTitle } from "../../server/protocol/phrases.ts";
import { confirm, pick, search } from "../ask.ts";
import { openAt } from "../folders/cursor.ts";
import type { Folder } from "../folders/folder.ts";
import { move } from "../navigation/move.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import { withoutIcons } from "../text.ts";
import { threadIcon } from "../threads/items.ts";
import type { Commands, Invocation } from "./register.ts";

export const knowledgeCommands: Commands = {
  addKnowledge,
  removeKnowledge,
  showKnowledge,
  searchKnowledge,
  searchHistory,
};

async function addKnowledge({ folder, path }: Invocation): Promise<void> {
  const source = path ?? (await askForSource());
  if (source === undefined) return;
  const { documents, skipped, pinned } = await whileWorking("Reading documents", (signal) =>
    folder.call("addKnowledge", { path: source }, signal),
  );
  const skips = skipped.length > 0 ? ` ${count(skipped.length, "path")} skipped.` : "";
  if (pinned) return offerTodaysKnowledge(folder, pinned, skips);
  offer("info", `The agent can search ${count(documents.length, "document")}.${skips}`, [
    { title: "Show Knowledge", command: "forkpoint.showKnowledge", argument: { folder: folder.id } },
  ]);
}

async function offerTodaysKnowledge(folder: Folder, thread: string, skips: string): Promise<void> {
  const question = `The documents are added, but ${thread} searches those of its fork point.${skips}`;
  const detail = "New threads get today's, and so can a fork of this one.";
  if (await confirm(question, detail, "Fork with Today's"))
    await move(folder, "fork", { knowledge: "current" });
}

/** Windows and Linux have no dialog that takes either a file or a folder. */
async function askForSource(): Promise<string | undefined> {
  const title = "Add Knowledge";
  const options = await pick<vscode.OpenDialogOptions>(
    [
      { label: "$(file) A document…", value: { canSelectFiles: true } },
      { label: "$(folder) A folder of documents…", value: { canSelectFiles: false, canSelectFolders: true } },
    ],
    { title },
  );
  return (
    options && (await vscode.window.showOpenDialog({ ...options, title, openLabel: "Add" }))?.[0]?.fsPath
  );
}

async function removeKnowledge({ folder }: Invocation): Promise<void> {
  const { sources } = await folder.call("knowledge", {});
  if (sources.length === 0) return offer("info", "No knowledge was added.");
  const choices = sources.map((source) => ({ label: withoutIcons(source), value: source }));
  const path = await pick(choices, { title: "Remove Knowledge" });
  if (path !== undefined) await folder.call("removeKnowledge", { path });
}

async function showKnowledge({ folder, thread }: Invocation): Promise<void> {
  const { documents, skipped, pinned } = await folder.call("knowledge", { thread });
  const lines = [
    `${count(documents.length, "document")}${pinned ? `, as they were when ${pinned} was forked` : ""}`,
    ...documents.map((path) => `  ${path}`),
    ...(skipped.length > 0 ? ["", "Skipped"] : []),
    ...skipped.map(({ path, reason }) => `  ${path} (${documentSkipReasons[reason]})`),
  ];
  await openReport("Knowledge", lines);
}

async function searchKnowledge({ folder }: Invocation): Promise<void> {
  const hit = await search("Search Knowledge", "Words, or a question", async (query) =>
    (await folder.call("searchKnowledge", { query, limit: 30 })).map((each) => ({
      label: withoutIcons(each.heading || each.path),
      description: withoutIcons(`${each.path}:${each.line}`),
      detail: withoutIcons(oneLine(each.text, 200)),
      value: each,
    })),
  );
  if (!hit) return;
  const uri = isAbsolute(hit.path) ? vscode.Uri.file(hit.path) : folder.uriOf(hit.path);
  // A pinned revision outlives its documents.
  await openAt(uri, hit.line).catch(() => openReport("Passage", [hit.text]));
}

/** Finds a thread, abandoned or not, by anything that was said on it or about it. */
async function searchHistory({ folder }: Invocation): Promise<void> {
  const thread = await search(
    "Search History",
    "Prompts, answers, notes, code and reasons for dropping",
    async (query) =>
      (await folder.call("searchHistory", { query, limit: 30 })).map(
        ({ thread, decided, matches: [match], files }) => ({
          label: withoutIcons(threadTitle(thread)),
          iconPath: threadIcon(thread),
          description: withoutIcons(
            joined(
              decided && `${thread.status} by ${authorName(decided.author)}`,
              count(files.length, "file"),
              ago(decided?.time ?? thread.updated),
            ),
          ),
          detail: match && withoutIcons(`${match.kind}: ${match.excerpt}`),
          value: thread,
        }),
      ),
  );
  if (!thread) return;
  if (thread.owner) await folder.threadsOf(thread.owner);
  await vscode.commands.executeCommand("forkpoint.showThread", { folder: folder.id, thread: thread.id });
}
