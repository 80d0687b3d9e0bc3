import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { launchBrowser } from "../../../scripts/editor/browser.ts";
import { addressOf } from "../../../scripts/editor/installation.ts";

/** Stands where `@vscode/test-electron` expects VS Code's executable, and runs its suite in code-server. */

const { values, positionals } = parseArgs({ strict: false, allowPositionals: true });
const payload = ["extensionDevelopmentPath", "extensionTestsPath"].map((name) => [
  name,
  `vscode-remote://remote${pathToFileURL(String(values[name])).pathname}`,
]);
const address = addressOf(String(values.server), String(positionals[0]));

const browser = await launchBrowser();
const page = await browser.newPage();
await page.exposeFunction("codeAutomationLog", () => undefined);
await page.exposeFunction("codeAutomationExit", async (code: number) => {
  await page.goto("about:blank");
  await browser.close();
  process.exit(code);
});
await page.goto(`${address}&payload=${encodeURIComponent(JSON.stringify(payload))}`);
