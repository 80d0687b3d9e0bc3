import { type BrowserContext, chromium } from "playwright-core";
import { findProgram } from "./profile.ts";

export const windowSize = { width: 1400, height: 900 };

const cachesInUse = new Set<string>();

/**
 * A headless Chromium that can reach loopback and nothing else. Its state is new each time, but for the folder
 * `cache`, which spares it fetching and compiling the editor again. Only one browser at a time gets that folder.
 */
export async function launchBrowser(cache: string): Promise<BrowserContext> {
  const hasCache = !cachesInUse.has(cache);
  cachesInUse.add(cache);
  const browser = await chromium.launchPersistentContext("", {
    executablePath: findBrowser(),
    viewport: windowSize,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(hasCache ? [`--disk-cache-dir=${cache}`] : []),
    ],
  });
  if (hasCache) browser.once("close", () => cachesInUse.delete(cache));
  return browser;
}

function findBrowser(): string {
  const path =
    process.env.FORKPOINT_TEST_BROWSER ??
    findProgram("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome");
  if (path) return path;
  throw new Error(
    "No browser was found to show code-server in. Install Chromium (on Debian: apt-get install " +
      "chromium-headless-shell), or set FORKPOINT_TEST_BROWSER to the path of Chromium or Chrome.",
  );
}
