import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderForTest } from "./disk.ts";
import { project } from "./project.ts";

const scripted = (forks: string) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, "acp-agent.mjs")],
  env: { FORKS: forks },
});

/** The scripted ACP agent: in Claude Code's place, and under names that say how it can fork. */
export const scriptedAgents = {
  claude: scripted("cursors"),
  other: scripted("cursors"),
  tip: scripted("tip"),
  none: scripted("none"),
};

/** A project whose clients have those agents. */
export async function withAgents(files = {}, { env = {}, ...options } = {}) {
  const file = join(folderForTest(), "agents.json");
  // As Notepad saves it.
  writeFileSync(file, `\ufeff${JSON.stringify(scriptedAgents, null, 2).replaceAll("\n", "\r\n")}`);
  const p = await project(files, { ...options, env: { FORKPOINT_AGENTS: file, ...env } });
  return {
    ...p,
    run: (prompt: string, more = {}) => p.ok.run({ prompt, ...more }),
    lastTurn: async (target?: string) => (await p.ok.conversation({ target })).turns.at(-1),
  };
}
