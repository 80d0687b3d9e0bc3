import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { CDPSession, Locator } from "playwright-core";
import { chatOf } from "../../test/editor/support/chat.ts";
import { projectRoot } from "../bundle.ts";
import { isolatedEnvironment, openWindow } from "../editor/installation.ts";
import { writeSettings } from "../editor/profile.ts";
import { installTemporarily } from "../editor/temporary.ts";
import { Workbench } from "../editor/workbench.ts";
import { duration, machine, markdownTable, median, percentile, timed } from "./measure.ts";
import { STREAM_PROMPT, startEndpoint } from "./views/endpoint.ts";
import { makeHistory, type Size } from "./views/history.ts";

/** The graph and the chat in a real editor, on a long history and on a short one in the same run. */

const sizes: Size[] = [
  { captures: 500, turns: 20 },
  { captures: 10_000, turns: 500 },
];
const SCROLL = { frames: 300, pixels: 120 };

/** Milliseconds, by what was measured. */
type Figures = Record<string, number>;

const { installation, remove } = await installTemporarily();
const endpoint = await startEndpoint();
try {
  await writeSettings(installation.profile, {
    "forkpoint.baseUrl": endpoint.url,
    "forkpoint.model": "bench",
  });
  const columns: Figures[] = [];
  for (const size of sizes) columns.push(await measure(size));
  const [short = {}, long = {}] = columns;
  const rows = Object.entries(long).map(([name, ms]) => {
    const base = short[name] ?? Number.NaN;
    return [name, duration(base), duration(ms), (ms / base).toFixed(2)];
  });
  const heads = sizes.map(
    ({ captures, turns }) => `${captures.toLocaleString("en")} captures, ${turns} turns`,
  );
  console.log(`${machine()}\n\n${markdownTable([["", ...heads, "Ratio"], ...rows])}`);
} finally {
  endpoint.close();
  await remove();
}

async function measure(size: Size): Promise<Figures> {
  const { profile } = installation;
  const folder = join(profile.root, `history-${size.captures}`);
  const env = {
    ...process.env,
    ...isolatedEnvironment(profile),
    OPENAI_BASE_URL: endpoint.url,
    FORKPOINT_MODEL: "bench",
  };
  await makeHistory(folder, env, size);
  const window = await openWindow(installation, folder);
  try {
    const ui = new Workbench(window.page);
    await ui.ready();
    await ui.showSideBar();
    await chatOf(ui).finished(`Question ${size.turns}`);
    const session = await ui.page.context().newCDPSession(ui.page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    return { ...(await measureChat(ui, session)), ...(await measureGraph(ui, session)) };
  } finally {
    await window.close();
    spawnSync(process.execPath, [join(projectRoot, "dist/forkpoint.cjs"), "-C", folder, "host", "stop"], {
      env,
    });
  }
}

async function measureChat(ui: Workbench, session: CDPSession): Promise<Figures> {
  const chat = chatOf(ui);
  await chat.box.fill(STREAM_PROMPT);
  const firstText = await timed(async () => {
    await chat.box.press("Enter");
    await chat.turn(STREAM_PROMPT).locator(".markdown").waitFor();
  });
  const frames = await frameFigures("Chat, streaming", session, chat.turn(STREAM_PROMPT), 0);
  await chat.finished(STREAM_PROMPT);
  return { "Chat, Enter to first text": firstText, ...frames };
}

async function measureGraph(ui: Workbench, session: CDPSession): Promise<Figures> {
  const page = ui.webview("editor");
  const list = page.getByRole("listbox");
  await ui.command("Forkpoint: Show Thread Graph");
  const opening = await timed(() => list.getByRole("option").first().waitFor());
  const frames = await frameFigures("Graph, scrolling", session, list, SCROLL.pixels);
  const filtering = await timed(async () => {
    await page.getByRole("textbox").fill("question");
    await page.getByText(/\d results/).waitFor();
  });
  return { "Graph, opening": opening, ...frames, "Graph, filtering by text": filtering };
}

/** Scrolls an element by so much each frame, turning round at its ends. The window's main thread is the page's too. */
async function frameFigures(
  name: string,
  session: CDPSession,
  element: Locator,
  pixels: number,
): Promise<Figures> {
  const busy = async (): Promise<number> => {
    const { metrics } = await session.send("Performance.getMetrics");
    return (metrics.find((metric) => metric.name === "TaskDuration")?.value ?? Number.NaN) * 1000;
  };
  const before = await busy();
  const gaps = await element.evaluate(
    async (target, { frames, step }) => {
      const times: number[] = [];
      while (times.length <= frames) {
        times.push(await new Promise(requestAnimationFrame));
        if (step === 0) continue;
        const from = target.scrollTop;
        target.scrollTop += step;
        if (target.scrollTop === from) step = -step;
      }
      return times.slice(1).map((time, index) => time - (times[index] ?? time));
    },
    { frames: SCROLL.frames, step: pixels },
  );
  return {
    [`${name}: main thread's CPU per frame`]: ((await busy()) - before) / gaps.length,
    [`${name}: median frame`]: median(gaps),
    [`${name}: 95th percentile frame`]: percentile(gaps, 0.95),
  };
}
