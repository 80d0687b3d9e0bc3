import { spawn } from "node:child_process";
import { join, parse } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Failure, messageOf, type Result, unwrap } from "../protocol/errors.ts";
import { holdsKey } from "../protocol/keys.ts";
import type { Launch } from "../protocol/methods.ts";

/** The host takes no provider setting from its own environment: each run brings its caller's. */
const PROVIDER_SETTING = /^(OPENAI_|FORKPOINT_MODEL$)/;

/** Starts a detached host on this process's own Node, and waits until it listens or has given up. */
export async function launchHost(root: string, home: string, env: NodeJS.ProcessEnv): Promise<Launch> {
  // An agent's command can read the host's environment, so the key must not be there under any name.
  const inherited = Object.entries(env).filter(
    ([name, value]) => !PROVIDER_SETTING.test(name) && !holdsKey(value, [env.OPENAI_API_KEY]),
  );
  // V8's usual room for new objects would stay taken after a first capture.
  const args = ["--max-semi-space-size=8", join(import.meta.dirname, "host.cjs"), root, home];
  const child = spawn(process.execPath, args, {
    // Windows cannot rename or delete a folder that is some process's working directory.
    cwd: parse(root).root,
    env: {
      ...Object.fromEntries(inherited),
      ELECTRON_RUN_AS_NODE: "1",
      // A small capture syncs a dozen files and folders, which the disk commits together if they come at once.
      UV_THREADPOOL_SIZE: "16",
      // glibc is to give back the memory of large files, and to keep that of a zlib stream for the next.
      MALLOC_MMAP_THRESHOLD_: "262144",
      MALLOC_TRIM_THRESHOLD_: "2097152",
    },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const ended = new Promise<string>((resolve) => {
    child.once("error", (error) => resolve(messageOf(error)));
    child.once("exit", (code, signal) =>
      resolve(signal ? `it was ended by ${signal}` : `its exit code was ${code}`),
    );
  });
  const report = await text(child.stdio[3] as Readable).catch(() => "");
  if (report.endsWith("\n")) {
    child.unref();
    return unwrap(JSON.parse(report) as Result<Launch>);
  }
  throw new Failure(
    "host_unavailable",
    `Forkpoint's host did not start: ${await ended}.`,
    "Try again. If it repeats, reinstall Forkpoint, and check that NODE_OPTIONS does not break Node.",
  );
}
