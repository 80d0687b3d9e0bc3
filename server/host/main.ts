import { closeSync, writeSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { type Result, toResult } from "../protocol/errors.ts";
import type { Launch } from "../protocol/methods.ts";
import { Host } from "./host.ts";

/** The host process. Its arguments are the folder's real path and the home of all stores. */
async function main([root = "", home = ""]: string[]): Promise<void> {
  const launch = await toResult(
    async (): Promise<Launch> => ((await Host.start(root, home)) ? "started" : "taken"),
  );
  report(launch);
  if (!launch.ok || launch.value === "taken") process.exit(launch.ok ? 0 : 1);
}

/** The client that started this process reads one line from descriptor 3, if it is still there. */
function report(launch: Result<Launch>): void {
  try {
    writeSync(3, `${JSON.stringify(launch)}\n`);
    closeSync(3);
  } catch {
    // The host is for every client, so it goes on without that one.
  }
}

// V8 would let the heap grow to four times what is live before collecting, and a host sits beside an editor all day.
setFlagsFromString("--heap-growing-percent=40");
void main(process.argv.slice(2));
