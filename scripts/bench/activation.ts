import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copySampleProject } from "../demo/demo.ts";
import { openWindow } from "../editor/installation.ts";
import type { Profile } from "../editor/profile.ts";
import { installTemporarily } from "../editor/temporary.ts";
import { Workbench } from "../editor/workbench.ts";
import { duration, machine, markdownTable, median } from "./measure.ts";

/** What activation costs the extension host, beside VS Code's git extension in the same window. */

const WINDOWS = 5;

const { installation, remove } = await installTemporarily();
try {
  const folder = join(installation.profile.root, "shortlinks");
  await copySampleProject(folder);
  const ownTimes = addStopwatch(installation.profile);
  const counts = [];
  for (let round = 0; round < WINDOWS; round++) {
    const window = await openWindow(installation, folder);
    counts.push(await countedByEditor(new Workbench(window.page), round).finally(() => window.close()));
  }
  const table = markdownTable([
    ["", "Median"],
    ["Loading Forkpoint and running `activate`", duration(median(ownTimes()))],
    ["Forkpoint, by Show Running Extensions", duration(median(counts.map(({ forkpoint }) => forkpoint)))],
    ["Git, by Show Running Extensions", duration(median(counts.map(({ git }) => git)))],
  ]);
  console.log(`${machine()}.\n\n${table}`);
} finally {
  await remove();
}

/** The editor's own count includes a wait in which other extensions start, so the installed bundle is timed too. */
function addStopwatch({ root, extensions }: Profile): () => number[] {
  const installed = readdirSync(extensions).find((name) => name.startsWith("forkpoint.")) ?? "";
  const [dist, times] = [join(extensions, installed, "dist"), join(root, "activations")];
  renameSync(join(dist, "extension.cjs"), join(dist, "timed.cjs"));
  const wrapper = `
    const began = performance.now();
    const { activate } = require("./timed.cjs");
    const loading = performance.now() - began;
    exports.activate = (context) => {
      const called = performance.now();
      const api = activate(context);
      const total = loading + performance.now() - called;
      require("node:fs").appendFileSync(${JSON.stringify(times)}, total + "\\n");
      return api;
    };`;
  writeFileSync(join(dist, "extension.cjs"), wrapper);
  return () => readFileSync(times, "utf8").trim().split("\n").map(Number);
}

async function countedByEditor(ui: Workbench, round: number): Promise<Record<"forkpoint" | "git", number>> {
  await ui.ready();
  // Later windows open a folder that has history, and so connect to its host as well.
  if (round === 0) await ui.command("Forkpoint: Capture Now");
  await ui.statusBar().waitFor();
  await ui.command("Developer: Show Running Extensions");
  const timeOf = async (name: string): Promise<number> => {
    const row = ui.page.locator(".runtime-extensions-editor .monaco-list-row", {
      has: ui.page.getByText(name, { exact: true }),
    });
    const text = await row.locator(".activation-time", { hasText: /\d+ms/ }).innerText();
    return Number(/(\d+)ms/.exec(text)?.[1]);
  };
  return { forkpoint: await timeOf("Forkpoint"), git: await timeOf("Git") };
}
