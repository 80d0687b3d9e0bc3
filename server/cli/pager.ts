/** Long output on a terminal goes through a pager, as git's does. */
import { spawnSync } from "node:child_process";

/** False where it did not, so that the caller prints the text itself. */
export function page(text: string): boolean {
  const { env, stdout, platform } = process;
  const pager = env.FORKPOINT_PAGER ?? env.PAGER ?? (platform === "win32" ? "" : "less");
  if (!stdout.isTTY || !pager || env.TERM === "dumb" || text.split("\n").length <= stdout.rows) return false;
  const { status } = spawnSync(pager, {
    input: text,
    shell: true,
    stdio: ["pipe", "inherit", "ignore"],
    env: { LESS: "FRX", ...env },
  });
  // One that is missing or broken fails. One that the reader interrupts has no status.
  return !status;
}
