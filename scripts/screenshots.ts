import { join, resolve } from "node:path";
import { chatOf } from "../test/editor/support/chat.ts";
import { projectRoot } from "./bundle.ts";
import { copySampleProject, startDemoEndpoint } from "./demo/demo.ts";
import { openWindow } from "./editor/installation.ts";
import { writeSettings } from "./editor/profile.ts";
import { installTemporarily } from "./editor/temporary.ts";
import { Workbench } from "./editor/workbench.ts";

/** Plays the sample project for the manual's pictures. Given a folder, it takes each in every theme, into it. */

const [reviewFolder] = process.argv.slice(2);
const themes = {
  "vs-dark": "Default Dark Modern",
  vs: "Default Light Modern",
  "hc-black": "Default High Contrast",
};

const { installation, remove } = await installTemporarily();
const demo = await startDemoEndpoint();
try {
  const folder = join(installation.profile.root, "shortlinks");
  await copySampleProject(folder);
  await useTheme(themes["vs-dark"]);
  const window = await openWindow(installation, folder);
  await play(new Workbench(window.page)).finally(() => window.close());
} finally {
  await demo.close();
  await remove();
}

async function play(ui: Workbench): Promise<void> {
  await ui.ready();
  await ui.showSideBar();
  await moveEdge(ui, 1000);
  const chat = chatOf(ui);

  await chat.ask("Add a rate limit");
  await chat.button(/hunks? in/).click();
  await chat.button(/limiter\.js, /).click();
  await shoot(ui, "review", ".codelens-decoration a");
  await chat.button(/hunks? in/).click();
  await ui.command("View: Close All Editors");
  await chat.send("Write tests for it");
  await chat.button("Allow").click();
  await chat.finished("Write tests for it");
  await ui.row("Write tests for it").waitFor();
  await ui.clickAction(ui.row("Add a rate limit"), "Fork from Here");
  await chat.notice("On ").waitFor();
  await chat.ask("Use a token bucket instead");
  await ui.expand(ui.row("Use a token bucket instead").last());
  await ui.select(ui.row("limiter.js"));
  await ui.expand(ui.row("main"));
  await shoot(ui, "threads", ".monaco-diff-editor .line-insert");

  await ui.command("View: Close All Editors");
  await ui.clickMenu(ui.row("Write tests for it"), "Try Several Ways");
  await ui.answer("Use a sliding window", "The first way");
  await ui.pick("Another prompt");
  await ui.answer("Use a token bucket", "What should");
  await ui.pick("Check command");
  await ui.answer("npm test", "Check Command");
  await ui.pick("Run 2 ways");
  await ui.command("View: Toggle Secondary Side Bar Visibility");
  await ui.toast("2 ways tried").getByRole("button", { name: "Compare" }).click();
  await ui.webview("editor").getByText("sliding window").filter({ visible: true }).first().waitFor();
  await shoot(ui, "compare", "iframe.webview");

  await ui.command("View: Close All Editors");
  await ui.command("Forkpoint: Show Thread Graph");
  await ui
    .webview("editor")
    .getByRole("option", { name: /^Use a token bucket instead/ })
    .click();
  await shoot(ui, "graph", "iframe.webview");

  await ui.command("View: Close All Editors");
  await ui.openFile("src/limiter.js");
  await ui.goToLine(7);
  await ui.command("Forkpoint: Add Note…");
  await ui.answer("Runs on every request, so it must stay O(1).", "Add Note");
  await ui.page.locator(".codelens-decoration a", { hasText: "every request" }).click();
  await ui.pane("Threads").locator(".pane-header h3").click();
  await ui.command("Forkpoint: Focus on Notes View");
  await ui.command("Forkpoint: Symbol History");
  await ui.row("Add a rate limit", "Code History").first().waitFor();
  await shoot(ui, "notes", ".review-widget .comment-body");
}

async function shoot(ui: Workbench, name: string, subject: string): Promise<void> {
  await ui.page.locator(`${subject}:visible`).first().waitFor();
  await ui.clearToasts();
  await ui.page.mouse.move(0, 0);
  if (!reviewFolder) return take(ui, join(projectRoot, "docs/images", `${name}.png`));
  for (const [kind, theme] of Object.entries(themes)) {
    await useTheme(theme);
    await ui.page.locator(`.monaco-workbench.${kind}`).waitFor();
    await take(ui, resolve(reviewFolder, `${name}-${kind}.png`));
  }
}

async function take({ page }: Workbench, path: string): Promise<void> {
  // Colours and scroll bars take a moment to settle, and nothing says when they have.
  await page.waitForTimeout(1500);
  await page.screenshot({ path });
  console.log(path);
}

/** Drags the chat's left edge. */
async function moveEdge({ page }: Workbench, edge: number): Promise<void> {
  const box = await page.locator(".part.auxiliarybar").boundingBox();
  if (!box) return;
  await page.mouse.move(box.x, box.y + 20);
  await page.mouse.down();
  await page.mouse.move(edge, box.y + 20, { steps: 4 });
  await page.mouse.up();
}

function useTheme(theme: string): Promise<void> {
  return writeSettings(installation.profile, {
    "diffEditor.renderSideBySide": false,
    "git.blame.statusBarItem.enabled": false,
    "editor.minimap.enabled": false,
    "typescript.tsserver.useSyntaxServer": "always",
    "forkpoint.baseUrl": demo.url,
    "forkpoint.model": demo.env.FORKPOINT_MODEL,
    "window.autoDetectColorScheme": false,
    "workbench.colorTheme": theme,
  });
}
