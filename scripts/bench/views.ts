import { join } from "node:path";
import { chatOf } from "../../test/editor/support/chat.ts";
import { runCommandLine } from "../built.ts";
import { isolatedEnvironment, openWindow } from "../editor/installation.ts";
import { writeSettings } from "../editor/profile.ts";
import { installTemporarily } from "../editor/temporary.ts";
import { Workbench } from "../editor/workbench.ts";
import { duration, machine, markdownTable, timed } from "./measure.ts";
import { STREAM_PROMPT, startEndpoint } from "./endpoint.ts";
import { type Figures, frameFigures } from "./views/frames.ts";
import { makeHistory, makeLongThread, type Size } from "./views/history.ts";

/** The chat, the graph and the tree in a real editor, on a long history and on a short one in the same run. */

const sizes: Size[] = [
  { captures: 500, turns: 20 },
  { captures: 10_000, turns: 500 },
];

const { installation, remove } = await installTemporarily();
const endpoint = await startEndpoint();
const env = {
  ...process.env,
  ...isolatedEnvironment(installation.profile),
  OPENAI_BASE_URL: endpoint.url,
  FORKPOINT_MODEL: "bench",
};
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
  const forks = join(installation.profile.root, `forks-${size.captures}`);
  const line = join(installation.profile.root, `line-${size.captures}`);
  await makeHistory(forks, env, size);
  const pages = await inWindow(forks, async (ui) => {
    await chatOf(ui).finished(`Question ${size.turns}`);
    return { ...(await measureChat(ui)), ...(await measureGraph(ui)) };
  });
  await makeLongThread(line, env, size.captures);
  return { ...pages, ...(await inWindow(line, (ui) => measureTree(ui, size.captures))) };
}

async function inWindow(folder: string, work: (ui: Workbench) => Promise<Figures>): Promise<Figures> {
  const window = await openWindow(installation, folder);
  try {
    const ui = new Workbench(window.page);
    await ui.ready();
    await ui.showSideBar();
    return await work(ui);
  } finally {
    await window.close();
    runCommandLine(folder, env, "host", "stop");
  }
}

async function measureChat(ui: Workbench): Promise<Figures> {
  const chat = chatOf(ui);
  await chat.box.fill(STREAM_PROMPT);
  const firstText = await timed(async () => {
    await chat.box.press("Enter");
    await chat.turn(STREAM_PROMPT).locator(".markdown").waitFor();
  });
  const frames = await frameFigures("Chat, streaming", chat.turn(STREAM_PROMPT), "none");
  await chat.finished(STREAM_PROMPT);
  return { "Chat, Enter to first text": firstText, ...frames };
}

async function measureGraph(ui: Workbench): Promise<Figures> {
  const page = ui.webview("editor");
  const list = page.getByRole("listbox");
  await ui.command("Forkpoint: Show Thread Graph");
  const opening = await timed(() => list.getByRole("option").first().waitFor());
  const frames = await frameFigures("Graph, scrolling", list, "scroll");
  const filtering = await timed(async () => {
    await page.getByRole("textbox").fill("question");
    await page.getByText(/\d results/).waitFor();
  });
  return { "Graph, opening": opening, ...frames, "Graph, filtering by text": filtering };
}

/** Opens every page of the folder's one thread, and then scrolls through it. */
async function measureTree(ui: Workbench, captures: number): Promise<Figures> {
  const list = ui.pane("Threads").locator(".monaco-list");
  const more = ui.row("Show earlier captures");
  const last = list.locator('.monaco-list-row[data-last-element="true"]');
  const pages: number[] = [];
  await ui.row(`Mark ${captures}`).waitFor();
  do {
    await list.press("End");
    await more.waitFor();
    pages.push(
      await timed(async () => {
        await more.click();
        await more.waitFor({ state: "detached" });
      }),
    );
    await list.press("End");
  } while ((await last.innerText()).includes("Show earlier captures"));
  await ui.row("Mark 1").waitFor();
  await list.press("Home");
  return {
    "Tree, its second page": pages[0] ?? Number.NaN,
    "Tree, its last page": pages.at(-1) ?? Number.NaN,
    ...(await frameFigures("Tree, scrolling", list.locator(".monaco-list-rows"), "wheel")),
  };
}
