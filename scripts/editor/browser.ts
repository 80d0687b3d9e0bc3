import { type Browser, chromium } from "playwright-core";
import { findProgram } from "./profile.ts";

/** A headless Chromium that can reach loopback and nothing else. */
export function launchBrowser(): Promise<Browser> {
  const executablePath =
    process.env.FORKPOINT_TEST_BROWSER ?? findProgram("chromium", "chromium-browser", "google-chrome");
  if (!executablePath) {
    throw new Error(
      "No browser was found to show code-server in. Install Chromium (on Debian: apt-get install chromium), " +
        "or set FORKPOINT_TEST_BROWSER to the path of Chromium or Chrome.",
    );
  }
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
