import { count } from "../../server/protocol/phrases.ts";
import { pick } from "../ask.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import { skipText, withoutIcons } from "../text.ts";
import type { Commands, Invocation } from "./register.ts";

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
