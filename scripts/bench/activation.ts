import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copySampleProject } from "../demo/demo.ts";
import { openWindow } from "../editor/installation.ts";
import type { Profile } from "../editor/profile.ts";
import { installTemporarily } from "../editor/temporary.ts";
import { Workbench } from "../editor/workbench.ts";
import { duration, machine, markdownTable, median } from "./measure.ts";

/** What activation costs the extension host, beside VS Code's git extension in the same window. */

const WINDOWS = 11;

/** Milliseconds on the processor, and by the clock. */
interface Spent {
  busy: number;
  passed: number;
}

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
    ["Loading and `activate`: processor time", duration(median(ownTimes().map(({ busy }) => busy)))],
    ["Loading and `activate`: by the clock", duration(median(ownTimes().map(({ passed }) => passed)))],
    ["Forkpoint, by Show Running Extensions", duration(median(counts.map(({ forkpoint }) => forkpoint)))],
    ["Git, by Show Running Extensions", duration(median(counts.map(({ git }) => git)))],
  ]);
  console.log(`${machine()}.\n\n${table}`);
} finally {
  await remove();
}

/**
 * The editor's own count includes a wait in which other extensions start, so the installed bundle is timed too.
 * Its time by the clock includes waiting for a core, while the window is being drawn.
 */
function addStopwatch({ root, extensions }: Profile): () => Spent[] {
  const installed = readdirSync(extensions).find((name) => name.startsWith("forkpoint.")) ?? "";
  const [dist, times] = [join(extensions, installed, "dist"), join(root, "activations")];
  renameSync(join(dist, "extension.cjs"), join(dist, "timed.cjs"));
  const wrapper = `
    const spent = { busy: 0, passed: 0 };
    const usage = process.threadCpuUsage ?? process.cpuUsage;
    function timed(work) {
      const [began, before] = [performance.now(), usage()];
      const value = work();
      const { user, system } = usage(before);
      spent.busy += (user + system) / 1000;
      spent.passed += performance.now() - began;
      return value;
    }
    const { activate } = timed(() => require("./timed.cjs"));
    exports.activate = (context) => {
      const api = timed(() => activate(context));
      require("node:fs").appendFileSync(${JSON.stringify(times)}, JSON.stringify(spent) + "\\n");
      return api;
    };`;
  writeFileSync(join(dist, "extension.cjs"), wrapper);
  return () => JSON.parse(`[${readFileSync(times, "utf8").trim().replaceAll("\n", ",")}]`) as Spent[];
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
