import { readFileSync } from "node:fs";

export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, an ended process stays as a zombie.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
