import { join } from "node:path";
import { copySampleProject } from "../demo/demo.ts";
import { openWindow } from "../editor/installation.ts";
import { installTemporarily } from "../editor/temporary.ts";
import { Workbench } from "../editor/workbench.ts";

/** What activation costs the extension host, by VS Code's own count, beside its git extension in the same window. */

const WINDOWS = 5;

const { installation, remove } = await installTemporarily();
try {
  const folder = join(installation.profile.root, "shortlinks");
  await copySampleProject(folder);
  const rounds = [];
  for (let round = 0; round < WINDOWS; round++) {
    const window = await openWindow(installation, folder);
    rounds.push(await measure(new Workbench(window.page), round).finally(() => window.close()));
  }
  console.table(rounds);
} finally {
  await remove();
}

async function measure(ui: Workbench, round: number): Promise<Record<string, number>> {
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
  return { "Forkpoint (ms)": await timeOf("Forkpoint"), "Git (ms)": await timeOf("Git") };
}
