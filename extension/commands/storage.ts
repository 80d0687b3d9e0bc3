import * as vscode from "vscode";
import { toErrorValue } from "../../server/protocol/errors.ts";
import { byteSize, count, inSentence } from "../../server/protocol/phrases.ts";
import { confirm, pick } from "../ask.ts";
import { explain } from "../errors.ts";
import { typedPath } from "../folders/paths.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import { skipText, withoutIcons } from "../text.ts";
import type { Commands, Invocation } from "./register.ts";

export const storageCommands: Commands = { showStorage, verify, repair, purge };

async function showStorage({ folder }: Invocation): Promise<void> {
  const { store, bytes, parts, captures, largest } = await whileWorking("Measuring the store", (signal) =>
    folder.call("storage", {}, signal),
  );
  const row = (size: number, text: string): string => `${byteSize(size).padStart(12)}  ${text}`;
  await openReport("Storage", [
    `${count(captures, "capture")} in ${byteSize(bytes)}, at ${store}`,
    "",
    ...Object.entries(parts).map(([part, size]) => row(size, part)),
    "",
    "Largest paths",
    ...largest.map((each) => row(each.bytes, `${each.path} (${count(each.versions, "version")})`)),
  ]);
}

async function verify({ folder }: Invocation): Promise<void> {
  try {
    const { records, objects, notices } = await whileWorking("Verifying the store", (signal) =>
      folder.call("verify", {}, signal),
    );
    const checked = `The store is intact: ${count(records, "record")} and ${count(objects, "object")}.`;
    offer("info", [checked, ...notices].join(" "));
  } catch (error) {
    const value = toErrorValue(error);
    if (value.code !== "store_damaged") throw error;
    const button = { title: "Repair Store", command: "forkpoint.repair", argument: { folder: folder.id } };
    offer("error", explain(value), [button]);
  }
}

async function repair({ folder }: Invocation): Promise<void> {
  const { mended, remaining } = await whileWorking("Repairing the store", (signal) =>
    folder.call("repair", {}, signal),
  );
  if (mended.length + remaining.length === 0) return offer("info", "Nothing needed repair.");
  await openReport("Repair", [
    `Mended: ${mended.length}`,
    ...mended,
    "",
    `Still wrong: ${remaining.length}`,
    ...remaining,
  ]);
}

async function purge({ folder, path: given }: Invocation): Promise<void> {
  const what = given === undefined ? await askWhatToPurge() : { path: given };
  if (!what) return;
  const subject = what.path ?? "the text";
  try {
    await whileWorking("Looking through history", (signal) => folder.call("purge", what, signal));
  } catch (error) {
    const { code, message } = toErrorValue(error);
    if (code !== "confirmation_required") throw error;
    if (!(await confirm(`Purge ${subject} for good?`, message.replaceAll("\n", "\n\n"), "Purge"))) return;
  }
  const { captures, messages, live, copies } = await whileWorking(`Purging ${subject}`, (signal) =>
    folder.call("purge", { ...what, yes: true }, signal),
  );
  const sentences = [
    `Erased ${subject} from ${count(captures, "capture")} and ${count(messages, "message")}.`,
    live.length > 0 && `It is still in the folder, in ${inSentence(live)}, which captures leave out.`,
    copies.length > 0 && `All or much of it is still captured as ${inSentence(copies)}.`,
  ];
  offer(copies.length > 0 ? "warning" : "info", sentences.filter(Boolean).join(" "));
}

async function askWhatToPurge(): Promise<{ path?: string; text?: string } | undefined> {
  const title = "Purge from History";
  const kind = await pick(
    [
      { label: "A File or Folder", description: "erase it from every capture", value: "path" },
      {
        label: "A Text",
        description: "erase a key or a password from files, prompts, answers and notes",
        value: "text",
      },
    ],
    { title },
  );
  if (kind === undefined) return undefined;
  const prompt =
    kind === "text" ? "The text to erase" : "The file or folder to erase, relative to the workspace";
  const typed = await vscode.window.showInputBox({
    title,
    prompt,
    password: kind === "text",
    ignoreFocusOut: true,
  });
  if (!typed) return undefined;
  return kind === "text" ? { text: typed } : { path: typedPath(typed) };
}

export const upkeepCommands: Commands = {
  restartHost: ({ folder }) => whileWorking("Restarting the host", () => folder.restart()),
  showSkipped,
  release,
};

async function showSkipped({ folder, capture, thread }: Invocation): Promise<void> {
  const { skipped } = await folder.call("show", { target: capture ?? thread });
  const lines = [`${count(skipped.length, "path")} left out of this capture`, "", ...skipped.map(skipText)];
  await openReport("Left Out", lines);
}

async function release({ folder }: Invocation): Promise<void> {
  const status = await folder.call("status", {});
  if (status.protected.length === 0) return offer("info", "No path is protected.");
  const choices = status.protected.map((path) => ({ label: withoutIcons(path), value: path }));
  const placeHolder =
    "It was once ignored or purged. Released, it is captured, and a goto can change or delete it";
  const path = await pick(choices, { title: "Release a Protected Path", placeHolder });
  if (path !== undefined) await folder.call("release", { path });
}
