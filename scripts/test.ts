import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { projectRoot } from "./bundle.ts";
import { packageExtension } from "./distribution.ts";

/** Builds once and runs both suites side by side, since the editor's works in one window at a time. */

const vsix = await packageExtension();
const passed = await Promise.all([runSuite("host", "--maxWorkers=100%"), runSuite("editor")]);
if (passed.includes(false)) process.exitCode = 1;

/** A suite's report is printed whole when it ends, so that the two do not mix. */
async function runSuite(name: string, ...options: string[]): Promise<boolean> {
  console.log(`Running the ${name} tests…`);
  const vitest = join(projectRoot, "node_modules/vitest/vitest.mjs");
  const child = spawn(process.execPath, [vitest, "run", "--project", name, ...options], {
    cwd: projectRoot,
    env: { ...process.env, FORKPOINT_TEST_VSIX: vsix },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [report, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  console.log(report);
  return status === 0;
}
