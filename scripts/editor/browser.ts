import { type BrowserContext, chromium, type Page } from "playwright-core";
import { findProgram } from "./profile.ts";

export const windowSize = { width: 1400, height: 900 };

/** A headless Chromium that can reach loopback and nothing else. Its profile, with its caches, ends with it. */
export function launchBrowser(): Promise<BrowserContext> {
  return chromium.launchPersistentContext("", {
    executablePath: findBrowser(),
    viewport: windowSize,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

/** Opens an address in a blank tab if there is one, whose process still holds the code that it compiled. */
export async function openTab(
  browser: BrowserContext,
  address: string,
): Promise<{ page: Page; close(): Promise<void> }> {
  const page = browser.pages().find(isBlank) ?? (await browser.newPage());
  await page.goto(address);
  const close = async (): Promise<void> => {
    // Leaving the page ends its extension host; a browser that just vanishes is waited for.
    await page.goto("about:blank");
    if (!browser.pages().every(isBlank)) return page.close();
    const session = await browser.newCDPSession(page);
    const { origin } = new URL(address);
    await session.send("Storage.clearDataForOrigin", {
      origin,
      storageTypes: "indexeddb,local_storage,cookies",
    });
    await session.detach();
  };
  return { page, close };
}

function isBlank(page: Page): boolean {
  return page.url() === "about:blank";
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
