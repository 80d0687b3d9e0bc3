import { execFile } from "node:child_process";

const TRIAL_TIMEOUT_MS = 30_000;

/** Runs `script` behind a confining `prefix`, and returns what went wrong, if anything did. */
export function faultOf(
  [program = "", ...args]: readonly string[],
  script = ":",
): Promise<string | undefined> {
  return new Promise((resolve) => {
    const options = { timeout: TRIAL_TIMEOUT_MS, env: {}, cwd: "/" };
    execFile(program, [...args, "/bin/sh", "-c", script], options, (error, _stdout, stderr) => {
      resolve(error ? stderr.trim() || `it ended with ${error.code ?? error.signal}` : undefined);
    });
  });
}
