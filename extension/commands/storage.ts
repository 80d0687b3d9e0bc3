import * as vscode from "vscode";
import { toErrorValue } from "../../server/protocol/errors.ts";
import { byteSize, count } from "../../server/protocol/phrases.ts";
import { confirm, pick } from "../ask.ts";
import { explain } from "../errors.ts";
import { typedPath } from "../folders/paths.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import { inSentence, skipText, withoutIcons } from "../text.ts";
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
  const prompt = "The file or folder to erase from every capture, relative to the workspace";
  const title = "Purge a Path from History";
  const path = given ?? typedPath((await vscode.window.showInputBox({ title, prompt })) ?? "");
  if (!path) return;
  try {
    await whileWorking("Looking through history", (signal) => folder.call("purge", { path }, signal));
  } catch (error) {
    const { code, message } = toErrorValue(error);
    if (code !== "confirmation_required") throw error;
    if (!(await confirm(`Purge ${path} for good?`, message, "Purge"))) return;
  }
  const purged = await whileWorking(`Purging ${path}`, (signal) =>
    folder.call("purge", { path, yes: true }, signal),
  );
  const sentences = [
    `Erased ${path} from ${count(purged.captures, "capture")} and ${count(purged.messages, "message")}.`,
    purged.protected && "It is still in the folder, and stays out of captures.",
    purged.copies.length > 0 && `The same contents remain at ${inSentence(purged.copies)}.`,
  ];
  offer(purged.copies.length > 0 ? "warning" : "info", sentences.filter(Boolean).join(" "));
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
