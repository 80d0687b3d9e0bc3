import { once } from "node:events";
import spawn from "cross-spawn";
import type { Resumed } from "../protocol/operations/turns.ts";

/** Gives this terminal to an agent's own interface, and ends as that does. */
export async function openTerminal(
  { command: [name = "", ...args], program }: Resumed,
  folder: string,
): Promise<void> {
  if (program === undefined) {
    const hint = "Install it, or go on in the chat or with `forkpoint run`.";
    return reportError({ code: "agent_missing", message: `${name} was not found on the PATH.`, hint });
  }
  // Ctrl+C belongs to the agent.
  process.on("SIGINT", () => undefined);
  const [code] = await once(spawn(program, args, { cwd: folder, stdio: "inherit" }), "exit");
  process.exitCode = typeof code === "number" ? code : 1;
}
