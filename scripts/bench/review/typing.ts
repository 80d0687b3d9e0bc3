/** Typing in a real editor, in a file with pending hunks and in one like it that has none. */
import { setTimeout as delay } from "node:timers/promises";
import { type Installation, openWindow } from "../../editor/installation.ts";
import { Workbench } from "../../editor/workbench.ts";
import { duration, median, timed, turnAbout } from "../measure.ts";

export interface TypedFiles {
  pending: string;
  plain: string;
  /** A line of a hunk in `pending`. */
  line: number;
}

const [ROUNDS, KEYS] = [10, 10];
/** Long enough for the hunks to be placed again after each key. */
const KEY_GAP_MS = 120;
const MARK = '.view-overlays [class*="TextEditorDecorationType"]';

export async function measureTyping(
  installation: Installation,
  folder: string,
  files: TypedFiles,
): Promise<string[][]> {
  const window = await openWindow(installation, folder);
  try {
    const ui = new Workbench(window.page);
    await ui.ready();
    await ui.showSideBar();
    const keys = await turnAbout([files.plain, files.pending], ROUNDS, (path) =>
      timeKeys(ui, path, files.line - 2),
    );
    const [plain = Number.NaN, pending = Number.NaN] = keys.values();
    const times = {
      "From a key to its frame, in a file without hunks": plain,
      "The same two lines above a hunk": pending,
      "From a key in a hunk until its mark has followed": await timeMark(ui, files.line),
    };
    return Object.entries(times).map(([title, time]) => [title, duration(time), (time / plain).toFixed(2)]);
  } finally {
    await window.close();
  }
}

async function timeKeys(ui: Workbench, path: string, line: number): Promise<number> {
  await ui.openFile(path);
  await ui.goToLine(line);
  const times: number[] = [];
  for (let key = 0; key < KEYS; key++) {
    await delay(KEY_GAP_MS);
    times.push(
      await timed(async () => {
        await ui.page.keyboard.press(key % 2 === 0 ? ";" : "Backspace");
        await ui.page.evaluate(() => new Promise(requestAnimationFrame));
      }),
    );
  }
  return median(times);
}

/** A line that a person types in loses its mark, and has it again once the key is taken back. */
async function timeMark(ui: Workbench, line: number): Promise<number> {
  const { page } = ui;
  await ui.goToLine(line);
  await page.locator(MARK).first().waitFor();
  const marks = await page.locator(MARK).count();
  const times = await turnAbout([";", "Backspace"], ROUNDS, async (key) => {
    await delay(KEY_GAP_MS);
    return timed(async () => {
      await page.keyboard.press(key);
      await page.waitForFunction(
        (wanted) => document.querySelectorAll(wanted.mark).length < wanted.marks === wanted.isGone,
        { mark: MARK, marks, isGone: key === ";" },
      );
    });
  });
  return Math.max(...times.values());
}
